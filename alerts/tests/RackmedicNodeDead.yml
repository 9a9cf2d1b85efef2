rule_files: [../rules.yml]
group_eval_order: [rackmedic-recording, rackmedic-pages, rackmedic-tickets]
tests:
  - name: firing
    interval: 1m
    input_series:
      - series: 'rackmedic_node_needs_person_info{job="rackmedic",instance="head01:9477",node="gpu07",cause="dead",fault="node-dead"}'
        values: 1x60
      - series: 'rackmedic_node_page{job="rackmedic",instance="head01:9477",node="gpu07",cause="dead"}'
        values: 1x60
      - series: 'rackmedic_node_held{job="rackmedic",instance="head01:9477",node="gpu07"}'
        values: 0x60
      - series: 'rackmedic_node_foreign_claim{job="rackmedic",instance="head01:9477",node="gpu07",owner="scheduler",kind="down"}'
        values: 1x60
      - series: 'rackmedic_node_out_of_service{job="rackmedic",instance="head01:9477",node="gpu07"}'
        values: 1x60
    alert_rule_test:
      - {eval_time: 0m, alertname: RackmedicNodeDead, exp_alerts: []}
      - eval_time: 1m
        alertname: RackmedicNodeDead
        exp_alerts:
          - exp_labels: {severity: critical, job: rackmedic, instance: "head01:9477", node: gpu07}
            exp_annotations:
              summary: A node is dead.
              description: >-
                gpu07 answers neither the scheduler nor Rackmedic. Do: look at its console and power-cycle it. If it
                must wait for a part, run 'rackmedic acknowledge gpu07 --reason TEXT'.
              page_url: http://head01:9477/#/nodes/gpu07
              runbook_url: http://head01:9477/runbooks/RackmedicNodeDead

  - name: quiet
    interval: 1m
    input_series:
      - series: 'rackmedic_node_needs_person_info{job="rackmedic",instance="head01:9477",node="held",cause="dead",fault="node-dead"}'
        values: 1x60
      - series: 'rackmedic_node_held{job="rackmedic",instance="head01:9477",node="held"}'
        values: 1x60
      - series: 'rackmedic_node_needs_person_info{job="rackmedic",instance="head01:9477",node="drained",cause="dead",fault="node-dead"}'
        values: 1x60
      - series: 'rackmedic_node_foreign_hold{job="rackmedic",instance="head01:9477",node="drained"}'
        values: 1x60
      - series: 'rackmedic_node_needs_person_info{job="rackmedic",instance="head01:9477",node="acknowledged",cause="dead",fault="node-dead"}'
        values: 1x60
      - series: 'rackmedic_node_acknowledged{job="rackmedic",instance="head01:9477",node="acknowledged"}'
        values: 1x60
      - series: 'rackmedic_node_up{job="rackmedic",instance="head01:9477",node="silent"}'
        values: 0x60
    alert_rule_test:
      - {eval_time: 5m, alertname: RackmedicNodeDead, exp_alerts: []}

  - name: missing data
    interval: 1m
    input_series:
      - series: 'rackmedic_node_needs_person_info{job="rackmedic",instance="head01:9477",node="gpu07",cause="dead",fault="node-dead"}'
        values: 1 stale
      - series: 'rackmedic_node_page{job="rackmedic",instance="head01:9477",node="gpu07",cause="dead"}'
        values: 1 stale
    alert_rule_test:
      - {eval_time: 2m, alertname: RackmedicNodeDead, exp_alerts: []}
