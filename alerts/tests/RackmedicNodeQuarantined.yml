rule_files: [../rules.yml]
group_eval_order: [rackmedic-recording, rackmedic-pages, rackmedic-tickets]
tests:
  - name: firing
    interval: 1m
    input_series:
      - series: 'rackmedic_node_needs_person_info{job="rackmedic",instance="head01:9477",node="gpu07",cause="quarantine",fault="gpu-xid 48 0000:38:00.0",tried="reset-gpu, reboot"}'
        values: 1x60
      - series: 'rackmedic_node_page{job="rackmedic",instance="head01:9477",node="gpu07",cause="quarantine"}'
        values: 1x60
      - series: 'rackmedic_node_held{job="rackmedic",instance="head01:9477",node="gpu07"}'
        values: 0x60
      - series: 'rackmedic_node_away{job="rackmedic",instance="head01:9477",node="gpu07"}'
        values: 1x60
      - series: 'rackmedic_node_incident{job="rackmedic",instance="head01:9477",node="gpu07",symptom="port-no-sm",shared="the subnet manager"}'
        values: 1x60
    alert_rule_test:
      - {eval_time: 0m, alertname: RackmedicNodeQuarantined, exp_alerts: []}
      - eval_time: 1m
        alertname: RackmedicNodeQuarantined
        exp_alerts:
          - exp_labels: {severity: critical, job: rackmedic, instance: "head01:9477", node: gpu07}
            exp_annotations:
              summary: A node is quarantined.
              description: >-
                gpu07 is drained, and no repair is left to try. Broken: gpu-xid 48 0000:38:00.0. Tried: reset-gpu,
                reboot. Do: fix what 'rackmedic explain gpu07' names, then run 'rackmedic return gpu07'. If it must wait
                for a part, run 'rackmedic acknowledge gpu07 --reason TEXT'.
              page_url: http://head01:9477/#/nodes/gpu07
              runbook_url: http://head01:9477/runbooks/RackmedicNodeQuarantined

  - name: quiet
    interval: 1m
    input_series:
      - series: 'rackmedic_node_needs_person_info{job="rackmedic",instance="head01:9477",node="held",cause="quarantine",fault="gpu-xid 48 0000:38:00.0",tried="reset-gpu, reboot"}'
        values: 1x60
      - series: 'rackmedic_node_held{job="rackmedic",instance="head01:9477",node="held"}'
        values: 1x60
      - series: 'rackmedic_node_needs_person_info{job="rackmedic",instance="head01:9477",node="other",cause="fleet-limit",fault="gpu-xid 48 0000:38:00.0",tried="reset-gpu, reboot"}'
        values: 1x60
      - series: 'rackmedic_node_page{job="rackmedic",instance="head01:9477",node="other",cause="fleet-limit"}'
        values: 1x60
      - series: 'rackmedic_treatment_waiting{job="rackmedic",instance="head01:9477",node="healing",guard="jobs"}'
        values: 1x60
      - series: 'rackmedic_node_needs_person{job="rackmedic",instance="head01:9477",node="healing"}'
        values: 0x60
      - series: 'rackmedic_node_needs_person_info{job="rackmedic",instance="head01:9477",node="acknowledged",cause="quarantine",fault="gpu-lost 0000:38:00.0"}'
        values: 1x60
      - series: 'rackmedic_node_acknowledged{job="rackmedic",instance="head01:9477",node="acknowledged"}'
        values: 1x60
      - series: 'rackmedic_node_needs_person_info{job="rackmedic",instance="head01:9477",node="drained",cause="quarantine",fault="gpu-lost 0000:38:00.0"}'
        values: 1x60
      - series: 'rackmedic_node_foreign_hold{job="rackmedic",instance="head01:9477",node="drained"}'
        values: 1x60
      - series: 'rackmedic_node_needs_person_info{job="rackmedic",instance="head01:9477",node="paged",cause="quarantine",fault="gpu-lost 0000:38:00.0"}'
        values: 1x60
      - series: 'rackmedic_node_failed_in_service{job="rackmedic",instance="head01:9477",node="paged"}'
        values: 1x60
    alert_rule_test:
      - {eval_time: 5m, alertname: RackmedicNodeQuarantined, exp_alerts: []}

  - name: missing data
    interval: 1m
    input_series:
      - series: 'rackmedic_node_needs_person_info{job="rackmedic",instance="head01:9477",node="gpu07",cause="quarantine",fault="gpu-xid 48 0000:38:00.0",tried="reset-gpu, reboot"}'
        values: 1 stale
      - series: 'rackmedic_node_page{job="rackmedic",instance="head01:9477",node="gpu07",cause="quarantine"}'
        values: 1 stale
    alert_rule_test:
      - {eval_time: 2m, alertname: RackmedicNodeQuarantined, exp_alerts: []}
