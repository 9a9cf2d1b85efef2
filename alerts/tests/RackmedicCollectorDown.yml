rule_files: [../rules.yml]
group_eval_order: [rackmedic-recording, rackmedic-pages, rackmedic-tickets]
tests:
  - name: firing
    interval: 1m
    input_series:
      - series: 'up{job="rackmedic",instance="head01:9477"}'
        values: 0x60
    alert_rule_test:
      - {eval_time: 2m, alertname: RackmedicCollectorDown, exp_alerts: []}
      - eval_time: 3m
        alertname: RackmedicCollectorDown
        exp_alerts:
          - exp_labels: {severity: critical, job: rackmedic, instance: "head01:9477"}
            exp_annotations:
              summary: The collector is gone.
              description: >-
                Prometheus cannot scrape head01:9477. Nothing is watched or repaired; jobs and drains stay as they
                are. Do: read the collector's log and start it again. The runbook is also
                alerts/runbooks/RackmedicCollectorDown.md.
              runbook_url: http://head01:9477/runbooks/RackmedicCollectorDown

  - name: quiet
    interval: 1m
    input_series:
      - series: 'up{job="rackmedic",instance="head01:9477"}'
        values: 1 0 0 1x60
    alert_rule_test:
      - {eval_time: 7m, alertname: RackmedicCollectorDown, exp_alerts: []}

  - name: quiet once a standby has taken over, and for a shard
    interval: 1m
    input_series:
      - {series: 'up{job="rackmedic",instance="head01:9477"}', values: 1 0x60}
      - {series: 'up{job="rackmedic",instance="head02:9477"}', values: 1x60}
      - {series: 'rackmedic_leader{job="rackmedic",instance="head02:9477"}', values: 0 0 1x60}
      - {series: 'up{job="rackmedic",instance="other:9477",cluster="b",shard="0"}', values: 0x60}
    alert_rule_test:
      - {eval_time: 8m, alertname: RackmedicCollectorDown, exp_alerts: []}

  - name: missing data
    interval: 1m
    input_series: []
    alert_rule_test:
      - eval_time: 7m
        alertname: RackmedicCollectorDown
        exp_alerts:
          - exp_labels: {severity: critical, job: rackmedic}
            exp_annotations:
              summary: The collector is gone.
              description: >-
                Prometheus cannot scrape any collector. Nothing is watched or repaired; jobs and drains stay as they
                are. Do: read the collector's log and start it again. The runbook is also
                alerts/runbooks/RackmedicCollectorDown.md.
              runbook_url: http://127.0.0.1:9477/runbooks/RackmedicCollectorDown
