rule_files: [../rules.yml]
group_eval_order: [rackmedic-recording, rackmedic-pages, rackmedic-tickets]
tests:
  - name: firing
    interval: 1m
    input_series:
      - series: 'rackmedic_node_left_out{job="rackmedic",instance="head01:9477",node="gpu07"}'
        values: 1x60
      - series: 'rackmedic_node_held{job="rackmedic",instance="head01:9477",node="gpu07"}'
        values: 0x60
      - series: 'rackmedic_node_foreign_claim{job="rackmedic",instance="head01:9477",node="gpu07",owner="scheduler",kind="drain"}'
        values: 1x60
    alert_rule_test:
      - {eval_time: 9m, alertname: RackmedicNodeLeftOut, exp_alerts: []}
      - eval_time: 10m
        alertname: RackmedicNodeLeftOut
        exp_alerts:
          - exp_labels: {severity: warning, job: rackmedic, instance: "head01:9477", node: gpu07}
            exp_annotations:
              summary: The scheduler has taken a node out of service, and nothing will bring it back.
              description: >-
                The scheduler has drained gpu07 or marked it down by itself, and no treatment will lift that. Do:
                'rackmedic explain gpu07' has the reason; 'rackmedic return gpu07' tests the node and gives it back.
              page_url: http://head01:9477/#/nodes/gpu07
              runbook_url: http://head01:9477/runbooks/RackmedicNodeLeftOut

  - name: quiet
    interval: 1m
    input_series:
      - series: 'rackmedic_node_left_out{job="rackmedic",instance="head01:9477",node="held"}'
        values: 1x60
      - series: 'rackmedic_node_held{job="rackmedic",instance="head01:9477",node="held"}'
        values: 1x60
      - series: 'rackmedic_node_left_out{job="rackmedic",instance="head01:9477",node="drained"}'
        values: 1x60
      - series: 'rackmedic_node_foreign_hold{job="rackmedic",instance="head01:9477",node="drained"}'
        values: 1x60
      - series: 'rackmedic_node_left_out{job="rackmedic",instance="head01:9477",node="acknowledged"}'
        values: 1x60
      - series: 'rackmedic_node_acknowledged{job="rackmedic",instance="head01:9477",node="acknowledged"}'
        values: 1x60
      - series: 'rackmedic_node_foreign_claim{job="rackmedic",instance="head01:9477",node="treated",owner="scheduler",kind="drain"}'
        values: 1x60
    alert_rule_test:
      - {eval_time: 14m, alertname: RackmedicNodeLeftOut, exp_alerts: []}

  - name: missing data
    interval: 1m
    input_series:
      - series: 'rackmedic_node_left_out{job="rackmedic",instance="head01:9477",node="gpu07"}'
        values: 1 stale
    alert_rule_test:
      - {eval_time: 11m, alertname: RackmedicNodeLeftOut, exp_alerts: []}
