rule_files: [../rules.yml]
group_eval_order: [rackmedic-recording, rackmedic-pages, rackmedic-tickets]
tests:
  - name: firing
    interval: 1m
    input_series:
      - series: 'rackmedic_node_up{job="rackmedic",instance="head01:9477",node="gpu01"}'
        values: 0x60
      - series: 'rackmedic_node_up{job="rackmedic",instance="head01:9477",node="gpu02"}'
        values: 0x60
      - series: 'rackmedic_node_up{job="rackmedic",instance="head01:9477",node="gpu03"}'
        values: 0x60
      - series: 'rackmedic_node_up{job="rackmedic",instance="head01:9477",node="gpu04"}'
        values: 1x60
      - series: 'rackmedic_node_foreign_claim{job="rackmedic",instance="head01:9477",node="gpu01",owner="scheduler",kind="down"}'
        values: _ _ 1x60
      - series: 'rackmedic_node_foreign_claim{job="rackmedic",instance="head01:9477",node="gpu02",owner="scheduler",kind="down"}'
        values: _ _ 1x60
      - series: 'rackmedic_node_foreign_claim{job="rackmedic",instance="head01:9477",node="gpu03",owner="scheduler",kind="down"}'
        values: _ _ 1x60
    alert_rule_test:
      - {eval_time: 2m, alertname: RackmedicFleetSilent, exp_alerts: []}
      - eval_time: 4m
        alertname: RackmedicFleetSilent
        exp_alerts:
          - exp_labels: {severity: critical, job: rackmedic, instance: "head01:9477"}
            exp_annotations:
              summary: Most of the fleet has gone silent.
              description: >-
                75% of the nodes are silent, so Rackmedic cannot see their faults. Do: check the network to the collector's
                agent port, then the nodes' power.
              page_url: http://head01:9477/#/?status=silent
              runbook_url: http://head01:9477/runbooks/RackmedicFleetSilent

  - name: quiet
    interval: 1m
    input_series:
      - series: 'rackmedic_node_up{job="rackmedic",instance="head01:9477",node="restart"}'
        values: 0 0 1x60
      - series: 'rackmedic_node_up{job="rackmedic",instance="head01:9477",node="well"}'
        values: 0 1x60
      - series: 'rackmedic_node_up{job="rackmedic",instance="head01:9477",node="off"}'
        values: 0x60
      - series: 'rackmedic_node_away{job="rackmedic",instance="head01:9477",node="off"}'
        values: 1x60
      - series: 'rackmedic_node_up{job="rackmedic",instance="head01:9477",node="held"}'
        values: 0x60
      - series: 'rackmedic_node_held{job="rackmedic",instance="head01:9477",node="held"}'
        values: 1x60
      - series: 'rackmedic_node_up{job="rackmedic",instance="head01:9477",node="drained"}'
        values: 0x60
      - series: 'rackmedic_node_foreign_hold{job="rackmedic",instance="head01:9477",node="drained"}'
        values: 1x60
    alert_rule_test:
      - {eval_time: 8m, alertname: RackmedicFleetSilent, exp_alerts: []}

  - name: quiet for one node while the others are powered down
    interval: 1m
    input_series:
      - {series: 'rackmedic_node_up{job="rackmedic",instance="head01:9477",node="dead"}', values: 0x60}
      - {series: 'rackmedic_node_up{job="rackmedic",instance="head01:9477",node="off"}', values: 0x60}
      - {series: 'rackmedic_node_away{job="rackmedic",instance="head01:9477",node="off"}', values: 1x60}
    alert_rule_test:
      - {eval_time: 8m, alertname: RackmedicFleetSilent, exp_alerts: []}

  - name: missing data
    interval: 1m
    input_series:
      - series: 'rackmedic_node_up{job="rackmedic",instance="head01:9477",node="gpu01"}'
        values: 0 stale
    alert_rule_test:
      - {eval_time: 5m, alertname: RackmedicFleetSilent, exp_alerts: []}
