rule_files: [../rules.yml]
group_eval_order: [rackmedic-recording, rackmedic-pages, rackmedic-tickets]
tests:
  - name: firing
    interval: 1m
    input_series:
      - series: 'rackmedic_node_needs_person_info{job="rackmedic",instance="head01:9477",node="gpu07",cause="node-limit",fault="device-node-missing /dev/nvidia-uvm",tried="make-device-nodes"}'
        values: 1x60
      - series: 'rackmedic_node_page{job="rackmedic",instance="head01:9477",node="gpu07",cause="node-limit"}'
        values: 1x60
      - series: 'rackmedic_node_held{job="rackmedic",instance="head01:9477",node="gpu07"}'
        values: 0x60
      - series: 'rackmedic_node_away{job="rackmedic",instance="head01:9477",node="gpu07"}'
        values: 1x60
      - series: 'rackmedic_node_incident{job="rackmedic",instance="head01:9477",node="gpu07",symptom="port-no-sm",shared="the subnet manager"}'
        values: 1x60
    alert_rule_test:
      - {eval_time: 4m, alertname: RackmedicNodeLimitReached, exp_alerts: []}
      - eval_time: 5m
        alertname: RackmedicNodeLimitReached
        exp_alerts:
          - exp_labels: {severity: critical, job: rackmedic, instance: "head01:9477", node: gpu07}
            exp_annotations:
              summary: A node has had as many repairs as it may.
              description: >-
                gpu07 keeps breaking, and gets no more repairs for now. Broken: device-node-missing /dev/nvidia-uvm.
                Tried: make-device-nodes. Do: find what breaks it in 'rackmedic history gpu07', then run 'rackmedic
                release gpu07'.
              page_url: http://head01:9477/#/nodes/gpu07
              runbook_url: http://head01:9477/runbooks/RackmedicNodeLimitReached

  - name: quiet
    interval: 1m
    input_series:
      - series: 'rackmedic_node_needs_person_info{job="rackmedic",instance="head01:9477",node="held",cause="node-limit",fault="device-node-missing /dev/nvidia-uvm",tried="make-device-nodes"}'
        values: 1x60
      - series: 'rackmedic_node_held{job="rackmedic",instance="head01:9477",node="held"}'
        values: 1x60
      - series: 'rackmedic_node_needs_person_info{job="rackmedic",instance="head01:9477",node="other",cause="fleet-limit",fault="device-node-missing /dev/nvidia-uvm",tried="make-device-nodes"}'
        values: 1x60
      - series: 'rackmedic_node_page{job="rackmedic",instance="head01:9477",node="other",cause="fleet-limit"}'
        values: 1x60
      - series: 'rackmedic_treatment_waiting{job="rackmedic",instance="head01:9477",node="healing",guard="jobs"}'
        values: 1x60
      - series: 'rackmedic_node_needs_person{job="rackmedic",instance="head01:9477",node="healing"}'
        values: 0x60
      - series: 'rackmedic_node_needs_person_info{job="rackmedic",instance="head01:9477",node="acknowledged",cause="node-limit",fault="gpu-lost 0000:38:00.0"}'
        values: 1x60
      - series: 'rackmedic_node_acknowledged{job="rackmedic",instance="head01:9477",node="acknowledged"}'
        values: 1x60
      - series: 'rackmedic_node_needs_person_info{job="rackmedic",instance="head01:9477",node="drained",cause="node-limit",fault="gpu-lost 0000:38:00.0"}'
        values: 1x60
      - series: 'rackmedic_node_foreign_hold{job="rackmedic",instance="head01:9477",node="drained"}'
        values: 1x60
      - series: 'rackmedic_node_needs_person_info{job="rackmedic",instance="head01:9477",node="paged",cause="node-limit",fault="gpu-lost 0000:38:00.0"}'
        values: 1x60
      - series: 'rackmedic_node_failed_in_service{job="rackmedic",instance="head01:9477",node="paged"}'
        values: 1x60
    alert_rule_test:
      - {eval_time: 9m, alertname: RackmedicNodeLimitReached, exp_alerts: []}

  - name: missing data
    interval: 1m
    input_series:
      - series: 'rackmedic_node_needs_person_info{job="rackmedic",instance="head01:9477",node="gpu07",cause="node-limit",fault="device-node-missing /dev/nvidia-uvm",tried="make-device-nodes"}'
        values: 1 stale
      - series: 'rackmedic_node_page{job="rackmedic",instance="head01:9477",node="gpu07",cause="node-limit"}'
        values: 1 stale
    alert_rule_test:
      - {eval_time: 6m, alertname: RackmedicNodeLimitReached, exp_alerts: []}
