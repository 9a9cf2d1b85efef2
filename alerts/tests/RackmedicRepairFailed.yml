rule_files: [../rules.yml]
group_eval_order: [rackmedic-recording, rackmedic-pages, rackmedic-tickets]
tests:
  - name: firing
    interval: 1m
    input_series:
      - series: 'rackmedic_node_needs_person_info{job="rackmedic",instance="head01:9477",node="gpu07",cause="repair-failed",fault="module-missing nvidia_uvm",tried="load-module"}'
        values: 1x60
      - series: 'rackmedic_node_page{job="rackmedic",instance="head01:9477",node="gpu07",cause="repair-failed"}'
        values: 1x60
      - series: 'rackmedic_node_held{job="rackmedic",instance="head01:9477",node="gpu07"}'
        values: 0x60
      - series: 'rackmedic_node_away{job="rackmedic",instance="head01:9477",node="gpu07"}'
        values: 1x60
      - series: 'rackmedic_node_incident{job="rackmedic",instance="head01:9477",node="gpu07",symptom="port-no-sm",shared="the subnet manager"}'
        values: 1x60
    alert_rule_test:
      - {eval_time: 1m, alertname: RackmedicRepairFailed, exp_alerts: []}
      - eval_time: 2m
        alertname: RackmedicRepairFailed
        exp_alerts:
          - exp_labels: {severity: critical, job: rackmedic, instance: "head01:9477", node: gpu07}
            exp_annotations:
              summary: Repairs have not cured a node, which still takes jobs.
              description: >-
                gpu07 still takes jobs, and its repairs have failed. Broken: module-missing nvidia_uvm. Tried:
                load-module. Do: read 'rackmedic history gpu07', fix the cause, then run 'rackmedic release gpu07'.
              page_url: http://head01:9477/#/nodes/gpu07
              runbook_url: http://head01:9477/runbooks/RackmedicRepairFailed

  - name: quiet
    interval: 1m
    input_series:
      - series: 'rackmedic_node_needs_person_info{job="rackmedic",instance="head01:9477",node="held",cause="repair-failed",fault="module-missing nvidia_uvm",tried="load-module"}'
        values: 1x60
      - series: 'rackmedic_node_held{job="rackmedic",instance="head01:9477",node="held"}'
        values: 1x60
      - series: 'rackmedic_node_needs_person_info{job="rackmedic",instance="head01:9477",node="other",cause="fleet-limit",fault="module-missing nvidia_uvm",tried="load-module"}'
        values: 1x60
      - series: 'rackmedic_node_page{job="rackmedic",instance="head01:9477",node="other",cause="fleet-limit"}'
        values: 1x60
      - series: 'rackmedic_treatment_waiting{job="rackmedic",instance="head01:9477",node="healing",guard="jobs"}'
        values: 1x60
      - series: 'rackmedic_node_needs_person{job="rackmedic",instance="head01:9477",node="healing"}'
        values: 0x60
      - series: 'rackmedic_node_needs_person_info{job="rackmedic",instance="head01:9477",node="acknowledged",cause="repair-failed",fault="gpu-lost 0000:38:00.0"}'
        values: 1x60
      - series: 'rackmedic_node_acknowledged{job="rackmedic",instance="head01:9477",node="acknowledged"}'
        values: 1x60
      - series: 'rackmedic_node_needs_person_info{job="rackmedic",instance="head01:9477",node="drained",cause="repair-failed",fault="gpu-lost 0000:38:00.0"}'
        values: 1x60
      - series: 'rackmedic_node_foreign_hold{job="rackmedic",instance="head01:9477",node="drained"}'
        values: 1x60
      - series: 'rackmedic_node_needs_person_info{job="rackmedic",instance="head01:9477",node="paged",cause="repair-failed",fault="gpu-lost 0000:38:00.0"}'
        values: 1x60
      - series: 'rackmedic_node_failed_in_service{job="rackmedic",instance="head01:9477",node="paged"}'
        values: 1x60
    alert_rule_test:
      - {eval_time: 6m, alertname: RackmedicRepairFailed, exp_alerts: []}

  - name: missing data
    interval: 1m
    input_series:
      - series: 'rackmedic_node_needs_person_info{job="rackmedic",instance="head01:9477",node="gpu07",cause="repair-failed",fault="module-missing nvidia_uvm",tried="load-module"}'
        values: 1 stale
      - series: 'rackmedic_node_page{job="rackmedic",instance="head01:9477",node="gpu07",cause="repair-failed"}'
        values: 1 stale
    alert_rule_test:
      - {eval_time: 3m, alertname: RackmedicRepairFailed, exp_alerts: []}
