rule_files: [../rules.yml]
group_eval_order: [rackmedic-recording, rackmedic-pages, rackmedic-tickets]
tests:
  - name: firing
    interval: 1m
    input_series:
      - series: 'rackmedic_settings_reload_failed{job="rackmedic",instance="head01:9477"}'
        values: 1x60
    alert_rule_test:
      - {eval_time: 9m, alertname: RackmedicReloadFailed, exp_alerts: []}
      - eval_time: 10m
        alertname: RackmedicReloadFailed
        exp_alerts:
          - exp_labels: {severity: warning, job: rackmedic, instance: "head01:9477"}
            exp_annotations:
              summary: The collector's settings have a mistake.
              description: >-
                Its last reload was refused, and its next start would fail. Do: 'rackmedic config check' lists the mistakes.
              page_url: http://head01:9477/
              runbook_url: http://head01:9477/runbooks/RackmedicReloadFailed

  - name: quiet
    interval: 1m
    input_series:
      - series: 'rackmedic_settings_reload_failed{job="rackmedic",instance="head01:9477"}'
        values: 1 0x60
    alert_rule_test:
      - {eval_time: 14m, alertname: RackmedicReloadFailed, exp_alerts: []}

  - name: missing data
    interval: 1m
    input_series:
      - series: 'rackmedic_settings_reload_failed{job="rackmedic",instance="head01:9477"}'
        values: 1 stale
    alert_rule_test:
      - {eval_time: 11m, alertname: RackmedicReloadFailed, exp_alerts: []}
