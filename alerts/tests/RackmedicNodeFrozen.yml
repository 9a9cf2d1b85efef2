rule_files: [../rules.yml]
group_eval_order: [rackmedic-recording, rackmedic-pages, rackmedic-tickets]
tests:
  - name: firing
    interval: 1m
    input_series:
      - series: 'rackmedic_node_needs_person_info{job="rackmedic",instance="head01:9477",node="gpu07",cause="internal-error",fault=""}'
        values: 1x60
      - series: 'rackmedic_node_page{job="rackmedic",instance="head01:9477",node="gpu07",cause="internal-error"}'
        values: 1x60
      - series: 'rackmedic_node_held{job="rackmedic",instance="head01:9477",node="gpu07"}'
        values: 0x60
    alert_rule_test:
      - {eval_time: 0m, alertname: RackmedicNodeFrozen, exp_alerts: []}
      - eval_time: 1m
        alertname: RackmedicNodeFrozen
        exp_alerts:
          - exp_labels: {severity: critical, job: rackmedic, instance: "head01:9477", node: gpu07}
            exp_annotations:
              summary: An error in the collector has stopped its work on a node.
              description: >-
                The collector has had an internal error about gpu07, and neither drains, repairs nor returns it.
                Do: read the collector's log, and drain the node in the scheduler if it is faulty.
              page_url: http://head01:9477/#/nodes/gpu07
              runbook_url: http://head01:9477/runbooks/RackmedicNodeFrozen

  - name: quiet
    interval: 1m
    input_series:
      - series: 'rackmedic_node_needs_person_info{job="rackmedic",instance="head01:9477",node="held",cause="internal-error",fault=""}'
        values: 1x60
      - series: 'rackmedic_node_held{job="rackmedic",instance="head01:9477",node="held"}'
        values: 1x60
      - series: 'rackmedic_node_needs_person_info{job="rackmedic",instance="head01:9477",node="drained",cause="internal-error",fault=""}'
        values: 1x60
      - series: 'rackmedic_node_foreign_hold{job="rackmedic",instance="head01:9477",node="drained"}'
        values: 1x60
      - series: 'rackmedic_node_needs_person_info{job="rackmedic",instance="head01:9477",node="acknowledged",cause="internal-error",fault=""}'
        values: 1x60
      - series: 'rackmedic_node_acknowledged{job="rackmedic",instance="head01:9477",node="acknowledged"}'
        values: 1x60
      - series: 'rackmedic_node_needs_person_info{job="rackmedic",instance="head01:9477",node="other",cause="stuck",fault="gpu-lost 0000:38:00.0"}'
        values: 1x60
      - series: 'rackmedic_node_page{job="rackmedic",instance="head01:9477",node="other",cause="stuck"}'
        values: 1x60
    alert_rule_test:
      - {eval_time: 5m, alertname: RackmedicNodeFrozen, exp_alerts: []}

  - name: missing data
    interval: 1m
    input_series:
      - series: 'rackmedic_node_needs_person_info{job="rackmedic",instance="head01:9477",node="gpu07",cause="internal-error",fault=""}'
        values: 1 stale
      - series: 'rackmedic_node_page{job="rackmedic",instance="head01:9477",node="gpu07",cause="internal-error"}'
        values: 1 stale
    alert_rule_test:
      - {eval_time: 2m, alertname: RackmedicNodeFrozen, exp_alerts: []}
