rule_files: [../rules.yml]
group_eval_order: [rackmedic-recording, rackmedic-pages, rackmedic-tickets]
tests:
  - name: firing
    interval: 1m
    input_series:
      - series: 'rackmedic_store_up{job="rackmedic",instance="head01:9477"}'
        values: 0x300
    alert_rule_test:
      - {eval_time: 1m, alertname: RackmedicStoreDown, exp_alerts: []}
      - eval_time: 2m
        alertname: RackmedicStoreDown
        exp_alerts:
          - exp_labels: {severity: warning, job: rackmedic, instance: "head01:9477"}
            exp_annotations:
              summary: The collector cannot write to its database.
              description: >-
                Metrics go on, but nothing is repaired or recorded. Do: free space on the disk of the collector's data folder, or bring its PostgreSQL back.
              page_url: http://head01:9477/
              runbook_url: http://head01:9477/runbooks/RackmedicStoreDown

  - name: quiet
    interval: 1m
    input_series:
      - series: 'rackmedic_store_up{job="rackmedic",instance="head01:9477"}'
        values: 0 1x300
    alert_rule_test:
      - {eval_time: 6m, alertname: RackmedicStoreDown, exp_alerts: []}

  - name: missing data
    interval: 1m
    input_series:
      - series: 'rackmedic_store_up{job="rackmedic",instance="head01:9477"}'
        values: 0 stale
    alert_rule_test:
      - {eval_time: 3m, alertname: RackmedicStoreDown, exp_alerts: []}
