rule_files: [../rules.yml]
group_eval_order: [rackmedic-recording, rackmedic-pages, rackmedic-tickets]
tests:
  - name: firing
    interval: 1m
    input_series:
      - series: 'rackmedic_finding{job="rackmedic",instance="head01:9477",node="gpu07",kind="port-slow",device="mlx5_3/1",severity="degraded"}'
        values: 1x90
      - series: 'rackmedic_finding{job="rackmedic",instance="head01:9477",node="gpu07",kind="port-down",device="mlx5_2/1",severity="failed"}'
        values: 1x90
      - series: 'rackmedic_finding_in_incident{job="rackmedic",instance="head01:9477",node="gpu07",kind="port-down",device="mlx5_2/1"}'
        values: 1x90
      - series: 'rackmedic_node_incident{job="rackmedic",instance="head01:9477",node="gpu07",symptom="ports down or flapping",shared="switch leaf7"}'
        values: 1x90
    alert_rule_test:
      - {eval_time: 29m, alertname: RackmedicNodeUnwell, exp_alerts: []}
      - eval_time: 30m
        alertname: RackmedicNodeUnwell
        exp_alerts:
          - exp_labels: {severity: warning, job: rackmedic, instance: "head01:9477", node: gpu07}
            exp_annotations:
              summary: A node has a fault that nothing is being done about.
              description: >-
                gpu07 has a fault that is not being treated. Do: 'rackmedic explain gpu07' has the evidence and
                the advice.
              page_url: http://head01:9477/#/nodes/gpu07
              runbook_url: http://head01:9477/runbooks/RackmedicNodeUnwell

  - name: quiet
    interval: 1m
    input_series:
      - series: 'rackmedic_finding{job="rackmedic",instance="head01:9477",node="held",kind="port-slow",device="mlx5_3/1",severity="degraded"}'
        values: 1x90
      - series: 'rackmedic_node_held{job="rackmedic",instance="head01:9477",node="held"}'
        values: 1x90
      - series: 'rackmedic_finding{job="rackmedic",instance="head01:9477",node="drained",kind="port-slow",device="mlx5_3/1",severity="degraded"}'
        values: 1x90
      - series: 'rackmedic_node_foreign_hold{job="rackmedic",instance="head01:9477",node="drained"}'
        values: 1x90
      - series: 'rackmedic_finding{job="rackmedic",instance="head01:9477",node="healing",kind="port-slow",device="mlx5_3/1",severity="degraded"}'
        values: 1x90
      - series: 'rackmedic_node_out_of_service{job="rackmedic",instance="head01:9477",node="healing"}'
        values: 1x90
      - series: 'rackmedic_finding{job="rackmedic",instance="head01:9477",node="member",kind="port-slow",device="mlx5_3/1",severity="degraded"}'
        values: 1x90
      - series: 'rackmedic_finding_in_incident{job="rackmedic",instance="head01:9477",node="member",kind="port-slow",device="mlx5_3/1"}'
        values: 1x90
      - series: 'rackmedic_finding{job="rackmedic",instance="head01:9477",node="fine",kind="gpu-xid",device="0000:38:00.0",severity="info"}'
        values: 1x90
    alert_rule_test:
      - {eval_time: 34m, alertname: RackmedicNodeUnwell, exp_alerts: []}

  - name: missing data
    interval: 1m
    input_series:
      - series: 'rackmedic_finding{job="rackmedic",instance="head01:9477",node="gpu07",kind="port-slow",device="mlx5_3/1",severity="degraded"}'
        values: 1 stale
    alert_rule_test:
      - {eval_time: 31m, alertname: RackmedicNodeUnwell, exp_alerts: []}
