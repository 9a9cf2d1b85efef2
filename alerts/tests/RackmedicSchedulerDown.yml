rule_files: [../rules.yml]
group_eval_order: [rackmedic-recording, rackmedic-pages, rackmedic-tickets]
tests:
  - name: firing
    interval: 1m
    input_series:
      - series: 'rackmedic_scheduler_up{job="rackmedic",instance="head01:9477"}'
        values: 0x300
    alert_rule_test:
      - {eval_time: 4m, alertname: RackmedicSchedulerDown, exp_alerts: []}
      - eval_time: 5m
        alertname: RackmedicSchedulerDown
        exp_alerts:
          - exp_labels: {severity: warning, job: rackmedic, instance: "head01:9477"}
            exp_annotations:
              summary: The scheduler does not answer.
              description: >-
                No node can be drained or repaired until it does. Do: the collector's log has the scheduler's error
                message.
              page_url: http://head01:9477/
              runbook_url: http://head01:9477/runbooks/RackmedicSchedulerDown

  - name: quiet
    interval: 1m
    input_series:
      - series: 'rackmedic_scheduler_up{job="rackmedic",instance="head01:9477"}'
        values: 0 1x300
    alert_rule_test:
      - {eval_time: 9m, alertname: RackmedicSchedulerDown, exp_alerts: []}

  - name: missing data
    interval: 1m
    input_series:
      - series: 'rackmedic_scheduler_up{job="rackmedic",instance="head01:9477"}'
        values: 0 stale
    alert_rule_test:
      - {eval_time: 6m, alertname: RackmedicSchedulerDown, exp_alerts: []}
