rule_files: [../rules.yml]
group_eval_order: [rackmedic-recording, rackmedic-pages, rackmedic-tickets]
tests:
  - name: firing
    interval: 1m
    input_series:
      - series: 'rackmedic_store_damaged{job="rackmedic",instance="head01:9477"}'
        values: 0 1x10
    alert_rule_test:
      - {eval_time: 1m, alertname: RackmedicStoreDamaged, exp_alerts: []}
      - eval_time: 3m
        alertname: RackmedicStoreDamaged
        exp_alerts:
          - exp_labels: {severity: warning, job: rackmedic, instance: "head01:9477"}
            exp_annotations:
              summary: The collector's database is damaged.
              description: >-
                head01:9477 has found damage in its database, which can no longer be backed up. Do: restore the latest
                backup.
              page_url: http://head01:9477/
              runbook_url: http://head01:9477/runbooks/RackmedicStoreDamaged

  - name: quiet
    interval: 1m
    input_series:
      - series: 'rackmedic_store_damaged{job="rackmedic",instance="head01:9477"}'
        values: 0x10
    alert_rule_test:
      - {eval_time: 5m, alertname: RackmedicStoreDamaged, exp_alerts: []}

  - name: missing data
    interval: 1m
    input_series:
      - series: 'rackmedic_store_damaged{job="rackmedic",instance="head01:9477"}'
        values: 1 stale
    alert_rule_test:
      - {eval_time: 5m, alertname: RackmedicStoreDamaged, exp_alerts: []}
