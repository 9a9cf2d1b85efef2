rule_files: [../rules.yml]
group_eval_order: [rackmedic-recording, rackmedic-pages, rackmedic-tickets]
tests:
  - name: firing
    interval: 1m
    input_series:
      - series: 'rackmedic_outside_alerts_total{job="rackmedic",instance="head01:9477",outcome="unmapped"}'
        values: 0+1x60
    alert_rule_test:
      - {eval_time: 5m, alertname: RackmedicAlertsPassedOver, exp_alerts: []}
      - eval_time: 7m
        alertname: RackmedicAlertsPassedOver
        exp_alerts:
          - exp_labels: {severity: warning, job: rackmedic, instance: "head01:9477", outcome: unmapped}
            exp_annotations:
              summary: Rackmedic cannot use some of the alerts that are sent to it.
              description: >-
                Alertmanager sends alerts that the collector ignores as unmapped, so nothing is done about them. Do: compare
                Alertmanager's route with 'alertmanager' in the collector's settings.
              runbook_url: http://head01:9477/runbooks/RackmedicAlertsPassedOver

  - name: quiet
    interval: 1m
    input_series:
      - series: 'rackmedic_outside_alerts_total{job="rackmedic",instance="head01:9477",outcome="unmapped"}'
        values: 3x60
      - series: 'rackmedic_outside_alerts_total{job="rackmedic",instance="head01:9477",outcome="firing"}'
        values: 0+1x60
    alert_rule_test:
      - {eval_time: 11m, alertname: RackmedicAlertsPassedOver, exp_alerts: []}

  - name: missing data
    interval: 1m
    input_series:
      - series: 'rackmedic_outside_alerts_total{job="rackmedic",instance="head01:9477",outcome="unmapped"}'
        values: 3 stale
    alert_rule_test:
      - {eval_time: 8m, alertname: RackmedicAlertsPassedOver, exp_alerts: []}
