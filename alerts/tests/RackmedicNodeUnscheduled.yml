rule_files: [../rules.yml]
group_eval_order: [rackmedic-recording, rackmedic-pages, rackmedic-tickets]
tests:
  - name: firing
    interval: 1m
    input_series:
      - series: 'rackmedic_node_unscheduled{job="rackmedic",instance="head01:9477",node="gpu07"}'
        values: 1x60
      - series: 'rackmedic_node_held{job="rackmedic",instance="head01:9477",node="gpu07"}'
        values: 0x60
    alert_rule_test:
      - {eval_time: 9m, alertname: RackmedicNodeUnscheduled, exp_alerts: []}
      - eval_time: 10m
        alertname: RackmedicNodeUnscheduled
        exp_alerts:
          - exp_labels: {severity: warning, job: rackmedic, instance: "head01:9477", node: gpu07}
            exp_annotations:
              summary: The scheduler does not know a node's name.
              description: >-
                The scheduler has no node called gpu07, so Rackmedic cannot drain it when it fails. Do: give its agent
                the scheduler's name for it.
              page_url: http://head01:9477/#/nodes/gpu07
              runbook_url: http://head01:9477/runbooks/RackmedicNodeUnscheduled

  - name: quiet
    interval: 1m
    input_series:
      - series: 'rackmedic_node_unscheduled{job="rackmedic",instance="head01:9477",node="held"}'
        values: 1x60
      - series: 'rackmedic_node_held{job="rackmedic",instance="head01:9477",node="held"}'
        values: 1x60
      - series: 'rackmedic_node_unscheduled{job="rackmedic",instance="head01:9477",node="drained"}'
        values: 1x60
      - series: 'rackmedic_node_foreign_hold{job="rackmedic",instance="head01:9477",node="drained"}'
        values: 1x60
      - series: 'rackmedic_node_unscheduled{job="rackmedic",instance="head01:9477",node="acknowledged"}'
        values: 1x60
      - series: 'rackmedic_node_acknowledged{job="rackmedic",instance="head01:9477",node="acknowledged"}'
        values: 1x60
    alert_rule_test:
      - {eval_time: 14m, alertname: RackmedicNodeUnscheduled, exp_alerts: []}

  - name: missing data
    interval: 1m
    input_series:
      - series: 'rackmedic_node_unscheduled{job="rackmedic",instance="head01:9477",node="gpu07"}'
        values: 1 stale
    alert_rule_test:
      - {eval_time: 11m, alertname: RackmedicNodeUnscheduled, exp_alerts: []}
