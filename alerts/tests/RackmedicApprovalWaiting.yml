rule_files: [../rules.yml]
group_eval_order: [rackmedic-recording, rackmedic-pages, rackmedic-tickets]
tests:
  - name: firing
    interval: 1m
    input_series:
      - series: 'rackmedic_node_needs_person_info{job="rackmedic",instance="head01:9477",node="gpu07",cause="approval",fault="gpu-xid 119 0000:58:00.0"}'
        values: 1x60
      - series: 'rackmedic_node_page{job="rackmedic",instance="head01:9477",node="gpu07",cause="approval"}'
        values: 1x60
      - series: 'rackmedic_node_held{job="rackmedic",instance="head01:9477",node="gpu07"}'
        values: 0x60
      - series: 'rackmedic_node_away{job="rackmedic",instance="head01:9477",node="gpu07"}'
        values: 1x60
      - series: 'rackmedic_node_incident{job="rackmedic",instance="head01:9477",node="gpu07",symptom="port-no-sm",shared="the subnet manager"}'
        values: 1x60
    alert_rule_test:
      - {eval_time: 14m, alertname: RackmedicApprovalWaiting, exp_alerts: []}
      - eval_time: 15m
        alertname: RackmedicApprovalWaiting
        exp_alerts:
          - exp_labels: {severity: critical, job: rackmedic, instance: "head01:9477", node: gpu07}
            exp_annotations:
              summary: A repair has waited 15 minutes for approval.
              description: >-
                gpu07 waits for your approval. Broken: gpu-xid 119 0000:58:00.0. Tried: nothing. Do: read the plan
                with 'rackmedic explain gpu07', then run 'rackmedic approve gpu07' or 'rackmedic reject gpu07'.
              page_url: http://head01:9477/#/nodes/gpu07
              runbook_url: http://head01:9477/runbooks/RackmedicApprovalWaiting

  - name: quiet
    interval: 1m
    input_series:
      - series: 'rackmedic_node_needs_person_info{job="rackmedic",instance="head01:9477",node="held",cause="approval",fault="gpu-xid 119 0000:58:00.0"}'
        values: 1x60
      - series: 'rackmedic_node_held{job="rackmedic",instance="head01:9477",node="held"}'
        values: 1x60
      - series: 'rackmedic_node_needs_person_info{job="rackmedic",instance="head01:9477",node="other",cause="fleet-limit",fault="gpu-xid 119 0000:58:00.0"}'
        values: 1x60
      - series: 'rackmedic_node_page{job="rackmedic",instance="head01:9477",node="other",cause="fleet-limit"}'
        values: 1x60
      - series: 'rackmedic_treatment_waiting{job="rackmedic",instance="head01:9477",node="healing",guard="jobs"}'
        values: 1x60
      - series: 'rackmedic_node_needs_person{job="rackmedic",instance="head01:9477",node="healing"}'
        values: 0x60
      - series: 'rackmedic_node_needs_person_info{job="rackmedic",instance="head01:9477",node="acknowledged",cause="approval",fault="gpu-lost 0000:38:00.0"}'
        values: 1x60
      - series: 'rackmedic_node_acknowledged{job="rackmedic",instance="head01:9477",node="acknowledged"}'
        values: 1x60
      - series: 'rackmedic_node_needs_person_info{job="rackmedic",instance="head01:9477",node="drained",cause="approval",fault="gpu-lost 0000:38:00.0"}'
        values: 1x60
      - series: 'rackmedic_node_foreign_hold{job="rackmedic",instance="head01:9477",node="drained"}'
        values: 1x60
      - series: 'rackmedic_node_needs_person_info{job="rackmedic",instance="head01:9477",node="paged",cause="approval",fault="gpu-lost 0000:38:00.0"}'
        values: 1x60
      - series: 'rackmedic_node_failed_in_service{job="rackmedic",instance="head01:9477",node="paged"}'
        values: 1x60
    alert_rule_test:
      - {eval_time: 19m, alertname: RackmedicApprovalWaiting, exp_alerts: []}

  - name: missing data
    interval: 1m
    input_series:
      - series: 'rackmedic_node_needs_person_info{job="rackmedic",instance="head01:9477",node="gpu07",cause="approval",fault="gpu-xid 119 0000:58:00.0"}'
        values: 1 stale
      - series: 'rackmedic_node_page{job="rackmedic",instance="head01:9477",node="gpu07",cause="approval"}'
        values: 1 stale
    alert_rule_test:
      - {eval_time: 16m, alertname: RackmedicApprovalWaiting, exp_alerts: []}
