rule_files: [../rules.yml]
group_eval_order: [rackmedic-recording, rackmedic-pages, rackmedic-tickets]
tests:
  - name: firing
    interval: 1m
    input_series:
      - series: 'rackmedic_node_up{job="rackmedic",instance="head01:9477",node="gpu07"}'
        values: 0x90
      - series: 'rackmedic_node_incident{job="rackmedic",instance="head01:9477",node="gpu07",symptom="port-no-sm",shared="the subnet manager"}'
        values: 1x90
      - series: 'rackmedic_node_foreign_claim{job="rackmedic",instance="head01:9477",node="gpu07",owner="scheduler",kind="drain"}'
        values: 1x90
    alert_rule_test:
      - {eval_time: 9m, alertname: RackmedicNodeSilent, exp_alerts: []}
      - eval_time: 10m
        alertname: RackmedicNodeSilent
        exp_alerts:
          - exp_labels: {severity: warning, job: rackmedic, instance: "head01:9477", node: gpu07}
            exp_annotations:
              summary: A node's agent is silent.
              description: >-
                gpu07 has gone silent with no warning, so Rackmedic cannot see its faults. Do: check that the
                node is up and that its agent is running.
              page_url: http://head01:9477/#/nodes/gpu07
              runbook_url: http://head01:9477/runbooks/RackmedicNodeSilent

  - name: quiet
    interval: 1m
    input_series:
      - series: 'rackmedic_node_up{job="rackmedic",instance="head01:9477",node="held"}'
        values: 0x90
      - series: 'rackmedic_node_held{job="rackmedic",instance="head01:9477",node="held"}'
        values: 1x90
      - series: 'rackmedic_node_up{job="rackmedic",instance="head01:9477",node="away"}'
        values: 0x90
      - series: 'rackmedic_node_away{job="rackmedic",instance="head01:9477",node="away"}'
        values: 1x90
      - series: 'rackmedic_node_up{job="rackmedic",instance="head01:9477",node="drained"}'
        values: 0x90
      - series: 'rackmedic_node_foreign_hold{job="rackmedic",instance="head01:9477",node="drained"}'
        values: 1x90
      - series: 'rackmedic_node_up{job="rackmedic",instance="head01:9477",node="healing"}'
        values: 0x90
      - series: 'rackmedic_node_out_of_service{job="rackmedic",instance="head01:9477",node="healing"}'
        values: 1x90
      - series: 'rackmedic_node_up{job="rackmedic",instance="head01:9477",node="member"}'
        values: 0x90
      - series: 'rackmedic_node_incident{job="rackmedic",instance="head01:9477",node="member",symptom="silence",shared="rack r01"}'
        values: 1x90
    alert_rule_test:
      - {eval_time: 14m, alertname: RackmedicNodeSilent, exp_alerts: []}

  - name: missing data
    interval: 1m
    input_series:
      - series: 'rackmedic_node_up{job="rackmedic",instance="head01:9477",node="gpu07"}'
        values: 0 stale
    alert_rule_test:
      - {eval_time: 11m, alertname: RackmedicNodeSilent, exp_alerts: []}
