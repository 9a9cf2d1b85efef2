rule_files: [../rules.yml]
group_eval_order: [rackmedic-recording, rackmedic-pages, rackmedic-tickets]
tests:
  - name: firing
    interval: 1m
    input_series:
      - {series: 'rackmedic_leader{job="rackmedic",instance="head01:9477"}', values: 0x60}
      - {series: 'rackmedic_leader{job="rackmedic",instance="head02:9477"}', values: 0x60}
    alert_rule_test:
      - {eval_time: 2m, alertname: RackmedicNoLeader, exp_alerts: []}
      - eval_time: 3m
        alertname: RackmedicNoLeader
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: No collector leads.
              description: >-
                Every collector is a standby, so nothing is watched or repaired. Do: their logs say why none can take
                over; most often the database is unreachable. The runbook is also alerts/runbooks/RackmedicNoLeader.md.
              runbook_url: http://127.0.0.1:9477/runbooks/RackmedicNoLeader

  - name: quiet
    interval: 1m
    input_series:
      - {series: 'rackmedic_leader{job="rackmedic",instance="head01:9477"}', values: 1 stale}
      - {series: 'up{job="rackmedic",instance="head01:9477"}', values: 1 0x60}
      - {series: 'rackmedic_leader{job="rackmedic",instance="head02:9477"}', values: 0 0 1x60}
    alert_rule_test:
      - {eval_time: 8m, alertname: RackmedicNoLeader, exp_alerts: []}

  - name: missing data
    interval: 1m
    input_series: []
    alert_rule_test:
      - {eval_time: 8m, alertname: RackmedicNoLeader, exp_alerts: []}
