rule_files: [../rules.yml]
group_eval_order: [rackmedic-recording, rackmedic-pages, rackmedic-tickets]
tests:
  - name: firing
    interval: 1m
    input_series:
      - series: 'rackmedic_check_unknown{job="rackmedic",instance="head01:9477",node="gpu07",check="nvml"}'
        values: 1x90
      - series: 'rackmedic_node_incident{job="rackmedic",instance="head01:9477",node="gpu07",symptom="port-no-sm",shared="the subnet manager"}'
        values: 1x90
    alert_rule_test:
      - {eval_time: 59m, alertname: RackmedicNodeUnseen, exp_alerts: []}
      - eval_time: 60m
        alertname: RackmedicNodeUnseen
        exp_alerts:
          - exp_labels: {severity: warning, job: rackmedic, instance: "head01:9477", node: gpu07}
            exp_annotations:
              summary: Part of a node cannot be read.
              description: >-
                The agent of gpu07 cannot read all that it should, so it could miss a fault. Do: 'rackmedic status
                gpu07' says what.
              page_url: http://head01:9477/#/nodes/gpu07
              runbook_url: http://head01:9477/runbooks/RackmedicNodeUnseen

  - name: quiet
    interval: 1m
    input_series:
      - series: 'rackmedic_check_unknown{job="rackmedic",instance="head01:9477",node="held",check="nvml"}'
        values: 1x90
      - series: 'rackmedic_node_held{job="rackmedic",instance="head01:9477",node="held"}'
        values: 1x90
      - series: 'rackmedic_check_unknown{job="rackmedic",instance="head01:9477",node="drained",check="nvml"}'
        values: 1x90
      - series: 'rackmedic_node_foreign_hold{job="rackmedic",instance="head01:9477",node="drained"}'
        values: 1x90
      - series: 'rackmedic_check_unknown{job="rackmedic",instance="head01:9477",node="healing",check="nvml"}'
        values: 1x90
      - series: 'rackmedic_node_out_of_service{job="rackmedic",instance="head01:9477",node="healing"}'
        values: 1x90
      - series: 'rackmedic_check_unknown{job="rackmedic",instance="head01:9477",node="member",check="nvml"}'
        values: 1x90
      - series: 'rackmedic_node_incident{job="rackmedic",instance="head01:9477",node="member",symptom="driver-hung",shared="rack r01"}'
        values: 1x90
    alert_rule_test:
      - {eval_time: 64m, alertname: RackmedicNodeUnseen, exp_alerts: []}

  - name: missing data
    interval: 1m
    input_series:
      - series: 'rackmedic_check_unknown{job="rackmedic",instance="head01:9477",node="gpu07",check="nvml"}'
        values: 1 stale
    alert_rule_test:
      - {eval_time: 61m, alertname: RackmedicNodeUnseen, exp_alerts: []}
