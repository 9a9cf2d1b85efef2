rule_files: [../rules.yml]
group_eval_order: [rackmedic-recording, rackmedic-pages, rackmedic-tickets]
tests:
  - name: firing
    interval: 1m
    input_series:
      - {series: 'up{job="rackmedic",instance="head01:9477"}', values: 0x60}
      - {series: 'up{job="rackmedic",instance="head01:9477",shard="0"}', values: 0x60}
      - {series: 'up{job="rackmedic",instance="head02:9477"}', values: 1x60}
      - {series: 'up{job="rackmedic",instance="head02:9477",shard="0"}', values: 0x60}
      - {series: 'up{job="rackmedic",instance="head02:9477",shard="1"}', values: 0x60}
      - {series: 'rackmedic_leader{job="rackmedic",instance="head02:9477"}', values: 1x60}
    alert_rule_test:
      - {eval_time: 9m, alertname: RackmedicScrapeFails, exp_alerts: []}
      - eval_time: 11m
        alertname: RackmedicScrapeFails
        exp_alerts:
          - exp_labels: {severity: warning, job: rackmedic, instance: "head01:9477"}
            exp_annotations:
              summary: A standby or a shard cannot be scraped.
              description: >-
                The leading collector works, but head01:9477 is a standby that is down, or has shards that fail. Do:
                Prometheus's list of targets has the error. The runbook is also alerts/runbooks/RackmedicScrapeFails.md.
              runbook_url: http://head01:9477/runbooks/RackmedicScrapeFails
          - exp_labels: {severity: warning, job: rackmedic, instance: "head02:9477"}
            exp_annotations:
              summary: A standby or a shard cannot be scraped.
              description: >-
                The leading collector works, but head02:9477 is a standby that is down, or has shards that fail. Do:
                Prometheus's list of targets has the error. The runbook is also alerts/runbooks/RackmedicScrapeFails.md.
              runbook_url: http://head02:9477/runbooks/RackmedicScrapeFails

  # An only collector that is down has paged already.
  - name: quiet
    interval: 1m
    input_series:
      - {series: 'up{job="rackmedic",instance="head01:9477"}', values: 0x60}
      - {series: 'up{job="rackmedic",instance="head01:9477",shard="0"}', values: 0x60}
    alert_rule_test:
      - {eval_time: 15m, alertname: RackmedicScrapeFails, exp_alerts: []}

  - name: missing data
    interval: 1m
    input_series: []
    alert_rule_test:
      - {eval_time: 15m, alertname: RackmedicScrapeFails, exp_alerts: []}
