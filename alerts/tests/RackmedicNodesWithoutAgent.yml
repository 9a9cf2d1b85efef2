rule_files: [../rules.yml]
group_eval_order: [rackmedic-recording, rackmedic-pages, rackmedic-tickets]
tests:
  - name: firing
    interval: 1m
    input_series:
      - series: 'rackmedic_nodes_without_agent{job="rackmedic",instance="head01:9477"}'
        values: 2x60
    alert_rule_test:
      - {eval_time: 29m, alertname: RackmedicNodesWithoutAgent, exp_alerts: []}
      - eval_time: 30m
        alertname: RackmedicNodesWithoutAgent
        exp_alerts:
          - exp_labels: {severity: warning, job: rackmedic, instance: "head01:9477"}
            exp_annotations:
              summary: The scheduler has nodes that no agent watches.
              description: >-
                2 node(s) of the scheduler have never had an agent, so Rackmedic cannot see their faults. Do: 'rackmedic status'
                names them. Install the agent there, or list them in the setting 'nodesWithoutAgent'.
              page_url: http://head01:9477/
              runbook_url: http://head01:9477/runbooks/RackmedicNodesWithoutAgent

  - name: quiet
    interval: 1m
    input_series:
      - series: 'rackmedic_nodes_without_agent{job="rackmedic",instance="head01:9477"}'
        values: 8x20 0x40
    alert_rule_test:
      - {eval_time: 34m, alertname: RackmedicNodesWithoutAgent, exp_alerts: []}

  - name: missing data
    interval: 1m
    input_series:
      - series: 'rackmedic_nodes_without_agent{job="rackmedic",instance="head01:9477"}'
        values: 2 stale
    alert_rule_test:
      - {eval_time: 31m, alertname: RackmedicNodesWithoutAgent, exp_alerts: []}
