rule_files: [../rules.yml]
group_eval_order: [rackmedic-recording, rackmedic-pages, rackmedic-tickets]
tests:
  - name: firing
    interval: 1m
    input_series:
      - series: 'rackmedic_node_needs_person_info{job="rackmedic",instance="head01:9477",node="gpu07",cause="fleet-limit",fault="gpu-xid 119 0000:58:00.0"}'
        values: 1x60
      - series: 'rackmedic_node_page{job="rackmedic",instance="head01:9477",node="gpu07",cause="fleet-limit"}'
        values: 1x60
      - series: 'rackmedic_node_needs_person_info{job="rackmedic",instance="head01:9477",node="gpu08",cause="fleet-limit",fault="gpu-xid 119 0000:58:00.0"}'
        values: 1x60
      - series: 'rackmedic_node_page{job="rackmedic",instance="head01:9477",node="gpu08",cause="fleet-limit"}'
        values: 1x60
      - series: 'rackmedic_node_away{job="rackmedic",instance="head01:9477",node="gpu07"}'
        values: 1x60
      - series: 'rackmedic_node_incident{job="rackmedic",instance="head01:9477",node="gpu07",symptom="port-no-sm",shared="the subnet manager"}'
        values: 1x60
    alert_rule_test:
      - {eval_time: 9m, alertname: RackmedicFleetLimitReached, exp_alerts: []}
      - eval_time: 10m
        alertname: RackmedicFleetLimitReached
        exp_alerts:
          - exp_labels: {severity: critical, job: rackmedic, instance: "head01:9477"}
            exp_annotations:
              summary: The fleet has reached a limit, so faulty nodes are left in service.
              description: >-
                2 faulty node(s) wait for a repair, because the fleet has reached a limit. Do: 'rackmedic status'
                shows what is out of service; fix and return those nodes, or raise the limit.
              page_url: http://head01:9477/
              runbook_url: http://head01:9477/runbooks/RackmedicFleetLimitReached

  - name: quiet
    interval: 1m
    input_series:
      - series: 'rackmedic_node_needs_person_info{job="rackmedic",instance="head01:9477",node="brief",cause="fleet-limit",fault="gpu-xid 119 0000:58:00.0"}'
        values: 1x5 stale
      - series: 'rackmedic_node_page{job="rackmedic",instance="head01:9477",node="brief",cause="fleet-limit"}'
        values: 1x5 stale
      - series: 'rackmedic_node_needs_person_info{job="rackmedic",instance="head01:9477",node="held",cause="fleet-limit",fault="gpu-xid 119 0000:58:00.0"}'
        values: 1x60
      - series: 'rackmedic_node_held{job="rackmedic",instance="head01:9477",node="held"}'
        values: 1x60
      - series: 'rackmedic_node_needs_person_info{job="rackmedic",instance="head01:9477",node="other",cause="approval",fault="gpu-xid 119 0000:58:00.0"}'
        values: 1x60
      - series: 'rackmedic_node_page{job="rackmedic",instance="head01:9477",node="other",cause="approval"}'
        values: 1x60
      - series: 'rackmedic_node_needs_person_info{job="rackmedic",instance="head01:9477",node="acknowledged",cause="fleet-limit",fault="gpu-lost 0000:38:00.0"}'
        values: 1x60
      - series: 'rackmedic_node_acknowledged{job="rackmedic",instance="head01:9477",node="acknowledged"}'
        values: 1x60
      - series: 'rackmedic_node_needs_person_info{job="rackmedic",instance="head01:9477",node="drained",cause="fleet-limit",fault="gpu-lost 0000:38:00.0"}'
        values: 1x60
      - series: 'rackmedic_node_foreign_hold{job="rackmedic",instance="head01:9477",node="drained"}'
        values: 1x60
      - series: 'rackmedic_node_needs_person_info{job="rackmedic",instance="head01:9477",node="paged",cause="fleet-limit",fault="gpu-lost 0000:38:00.0"}'
        values: 1x60
      - series: 'rackmedic_node_failed_in_service{job="rackmedic",instance="head01:9477",node="paged"}'
        values: 1x60
    alert_rule_test:
      - {eval_time: 14m, alertname: RackmedicFleetLimitReached, exp_alerts: []}

  - name: missing data
    interval: 1m
    input_series:
      - series: 'rackmedic_node_needs_person_info{job="rackmedic",instance="head01:9477",node="gpu07",cause="fleet-limit",fault="gpu-xid 119 0000:58:00.0"}'
        values: 1 stale
      - series: 'rackmedic_node_page{job="rackmedic",instance="head01:9477",node="gpu07",cause="fleet-limit"}'
        values: 1 stale
    alert_rule_test:
      - {eval_time: 11m, alertname: RackmedicFleetLimitReached, exp_alerts: []}
