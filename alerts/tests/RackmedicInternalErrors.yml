rule_files: [../rules.yml]
group_eval_order: [rackmedic-recording, rackmedic-pages, rackmedic-tickets]
tests:
  - name: firing
    interval: 1m
    input_series:
      - series: 'rackmedic_internal_errors_total{job="rackmedic",instance="head01:9477"}'
        values: 0 0 1x90
    alert_rule_test:
      - {eval_time: 1m, alertname: RackmedicInternalErrors, exp_alerts: []}
      - eval_time: 3m
        alertname: RackmedicInternalErrors
        exp_alerts:
          - exp_labels: {severity: warning, job: rackmedic, instance: "head01:9477"}
            exp_annotations:
              summary: The collector has had an internal error.
              description: >-
                head01:9477 has had an internal error in the last hour, which is a bug in Rackmedic. Do: report it with
                the stack trace from the collector's log.
              page_url: http://head01:9477/
              runbook_url: http://head01:9477/runbooks/RackmedicInternalErrors
      - {eval_time: 65m, alertname: RackmedicInternalErrors, exp_alerts: []}

  - name: quiet
    interval: 1m
    input_series:
      - series: 'rackmedic_internal_errors_total{job="rackmedic",instance="head01:9477"}'
        values: 3x5 0x20
    alert_rule_test:
      - {eval_time: 10m, alertname: RackmedicInternalErrors, exp_alerts: []}

  - name: missing data
    interval: 1m
    input_series:
      - series: 'rackmedic_internal_errors_total{job="rackmedic",instance="head01:9477"}'
        values: 1 stale
    alert_rule_test:
      - {eval_time: 5m, alertname: RackmedicInternalErrors, exp_alerts: []}
