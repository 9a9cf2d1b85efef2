rule_files: [../rules.yml]
group_eval_order: [rackmedic-recording, rackmedic-pages, rackmedic-tickets]
tests:
  - name: firing
    interval: 1m
    input_series:
      - series: 'rackmedic_rollouts_halted{job="rackmedic",instance="head01:9477"}'
        values: 1x60
    alert_rule_test:
      - {eval_time: 9m, alertname: RackmedicRolloutHalted, exp_alerts: []}
      - eval_time: 10m
        alertname: RackmedicRolloutHalted
        exp_alerts:
          - exp_labels: {severity: warning, job: rackmedic, instance: "head01:9477"}
            exp_annotations:
              summary: A rollout has halted.
              description: >-
                Nodes have failed their upgrade, so no further one begins. Do: 'rackmedic rollout show' says which, and why.
              page_url: http://head01:9477/
              runbook_url: http://head01:9477/runbooks/RackmedicRolloutHalted

  - name: quiet
    interval: 1m
    input_series:
      - series: 'rackmedic_rollouts_halted{job="rackmedic",instance="head01:9477"}'
        values: 1 0x60
    alert_rule_test:
      - {eval_time: 14m, alertname: RackmedicRolloutHalted, exp_alerts: []}

  - name: missing data
    interval: 1m
    input_series:
      - series: 'rackmedic_rollouts_halted{job="rackmedic",instance="head01:9477"}'
        values: 1 stale
    alert_rule_test:
      - {eval_time: 11m, alertname: RackmedicRolloutHalted, exp_alerts: []}
