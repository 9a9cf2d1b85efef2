rule_files: [../rules.yml]
group_eval_order: [rackmedic-recording, rackmedic-pages, rackmedic-tickets]
tests:
  - name: firing
    interval: 1m
    input_series:
      - series: 'rackmedic_treatment_waiting{job="rackmedic",instance="head01:9477",node="gpu07",guard="scheduler-down"}'
        values: 1x60
      - series: 'rackmedic_repair_waiting{job="rackmedic",instance="head01:9477",node="gpu08",action="load-module",guard="scheduler-down"}'
        values: 1x60
      - series: 'rackmedic_scheduler_up{job="rackmedic",instance="head01:9477"}'
        values: 0x60
    alert_rule_test:
      - {eval_time: 9m, alertname: RackmedicRepairsBlocked, exp_alerts: []}
      - eval_time: 10m
        alertname: RackmedicRepairsBlocked
        exp_alerts:
          - exp_labels: {severity: critical, job: rackmedic, instance: "head01:9477"}
            exp_annotations:
              summary: Repairs wait for the scheduler or for the collector's database.
              description: >-
                2 faulty node(s) wait because the scheduler or the database does not answer. Nothing is repaired
                meanwhile. Do: read the collector's log, and fix the scheduler or the collector's disk.
              page_url: http://head01:9477/
              runbook_url: http://head01:9477/runbooks/RackmedicRepairsBlocked

  - name: quiet
    interval: 1m
    input_series:
      - series: 'rackmedic_treatment_waiting{job="rackmedic",instance="head01:9477",node="gpu07",guard="jobs"}'
        values: 1x60
      - series: 'rackmedic_scheduler_up{job="rackmedic",instance="head01:9477"}'
        values: 0x60
    alert_rule_test:
      - {eval_time: 14m, alertname: RackmedicRepairsBlocked, exp_alerts: []}

  - name: missing data
    interval: 1m
    input_series:
      - series: 'rackmedic_treatment_waiting{job="rackmedic",instance="head01:9477",node="gpu07",guard="scheduler-down"}'
        values: 1 stale
      - series: 'rackmedic_scheduler_up{job="rackmedic",instance="head01:9477"}'
        values: 0 stale
    alert_rule_test:
      - {eval_time: 11m, alertname: RackmedicRepairsBlocked, exp_alerts: []}
