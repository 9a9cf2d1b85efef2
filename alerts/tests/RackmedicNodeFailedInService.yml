rule_files: [../rules.yml]
group_eval_order: [rackmedic-recording, rackmedic-pages, rackmedic-tickets]
tests:
  - name: firing
    interval: 1m
    input_series:
      - series: 'rackmedic_node_page{job="rackmedic",instance="head01:9477",node="gpu07",cause="in-service"}'
        values: 1x60
      - series: 'rackmedic_node_held{job="rackmedic",instance="head01:9477",node="gpu07"}'
        values: 0x60
      - series: 'rackmedic_node_needs_person_info{job="rackmedic",instance="head01:9477",node="gpu07",cause="approval",fault="gpu-lost 0000:38:00.0"}'
        values: 1x60
    alert_rule_test:
      - {eval_time: 0m, alertname: RackmedicNodeFailedInService, exp_alerts: []}
      - eval_time: 1m
        alertname: RackmedicNodeFailedInService
        exp_alerts:
          - exp_labels: {severity: critical, job: rackmedic, instance: "head01:9477", node: gpu07}
            exp_annotations:
              summary: A failed node still takes jobs.
              description: >-
                gpu07 has failed and still takes jobs. Broken: gpu-lost 0000:38:00.0. Tried: nothing. Do: 'rackmedic
                explain gpu07' says why it is not drained. Approve its plan, or drain it in the scheduler.
              page_url: http://head01:9477/#/nodes/gpu07
              runbook_url: http://head01:9477/runbooks/RackmedicNodeFailedInService

  - name: firing beside a claim that is no person's drain, and an incident about something else
    interval: 1m
    input_series:
      - series: 'rackmedic_node_page{job="rackmedic",instance="head01:9477",node="gpu07",cause="in-service"}'
        values: 1x60
      - series: 'rackmedic_node_needs_person_info{job="rackmedic",instance="head01:9477",node="gpu07",cause="in-service",fault="gpu-lost 0000:38:00.0"}'
        values: 1x60
      - series: 'rackmedic_node_foreign_claim{job="rackmedic",instance="head01:9477",node="gpu07",owner="gpu-operator",kind="work"}'
        values: 1x60
      - series: 'rackmedic_node_incident{job="rackmedic",instance="head01:9477",node="gpu07",symptom="port-no-sm",shared="the subnet manager"}'
        values: 1x60
    alert_rule_test:
      - eval_time: 1m
        alertname: RackmedicNodeFailedInService
        exp_alerts:
          - exp_labels: {severity: critical, job: rackmedic, instance: "head01:9477", node: gpu07}
            exp_annotations:
              summary: A failed node still takes jobs.
              description: >-
                gpu07 has failed and still takes jobs. Broken: gpu-lost 0000:38:00.0. Tried: nothing. Do: 'rackmedic
                explain gpu07' says why it is not drained. Approve its plan, or drain it in the scheduler.
              page_url: http://head01:9477/#/nodes/gpu07
              runbook_url: http://head01:9477/runbooks/RackmedicNodeFailedInService

  - name: firing through a restart
    interval: 1m
    input_series:
      - series: 'rackmedic_node_page{job="rackmedic",instance="head01:9477",node="gpu07",cause="in-service"}'
        values: 1x5 stale _ _ 1x10
      - series: 'rackmedic_node_needs_person_info{job="rackmedic",instance="head01:9477",node="gpu07",cause="approval",fault="gpu-lost 0000:38:00.0"}'
        values: 1x60
    alert_rule_test:
      - eval_time: 8m
        alertname: RackmedicNodeFailedInService
        exp_alerts:
          - exp_labels: {severity: critical, job: rackmedic, instance: "head01:9477", node: gpu07}
            exp_annotations:
              summary: A failed node still takes jobs.
              description: >-
                gpu07 has failed and still takes jobs. Broken: gpu-lost 0000:38:00.0. Tried: nothing. Do: 'rackmedic
                explain gpu07' says why it is not drained. Approve its plan, or drain it in the scheduler.
              page_url: http://head01:9477/#/nodes/gpu07
              runbook_url: http://head01:9477/runbooks/RackmedicNodeFailedInService
      - eval_time: 9m
        alertname: RackmedicNodeFailedInService
        exp_alerts:
          - exp_labels: {severity: critical, job: rackmedic, instance: "head01:9477", node: gpu07}
            exp_annotations:
              summary: A failed node still takes jobs.
              description: >-
                gpu07 has failed and still takes jobs. Broken: gpu-lost 0000:38:00.0. Tried: nothing. Do: 'rackmedic
                explain gpu07' says why it is not drained. Approve its plan, or drain it in the scheduler.
              page_url: http://head01:9477/#/nodes/gpu07
              runbook_url: http://head01:9477/runbooks/RackmedicNodeFailedInService

  - name: quiet
    interval: 1m
    input_series:
      - series: 'rackmedic_node_failed_in_service{job="rackmedic",instance="head01:9477",node="held"}'
        values: 1x60
      - series: 'rackmedic_node_held{job="rackmedic",instance="head01:9477",node="held"}'
        values: 1x60
      - series: 'rackmedic_node_failed_in_service{job="rackmedic",instance="head01:9477",node="drained"}'
        values: 1x60
      - series: 'rackmedic_node_foreign_hold{job="rackmedic",instance="head01:9477",node="drained"}'
        values: 1x60
      - series: 'rackmedic_node_failed_in_service{job="rackmedic",instance="head01:9477",node="acknowledged"}'
        values: 1x60
      - series: 'rackmedic_node_acknowledged{job="rackmedic",instance="head01:9477",node="acknowledged"}'
        values: 1x60
      - series: 'rackmedic_node_needs_person_info{job="rackmedic",instance="head01:9477",node="degraded",cause="approval",fault="port-slow mlx5_3/1"}'
        values: 1x60
    alert_rule_test:
      - {eval_time: 5m, alertname: RackmedicNodeFailedInService, exp_alerts: []}

  - name: missing data
    interval: 1m
    input_series:
      - series: 'rackmedic_node_page{job="rackmedic",instance="head01:9477",node="gpu07",cause="in-service"}'
        values: 1 stale
    alert_rule_test:
      - {eval_time: 2m, alertname: RackmedicNodeFailedInService, exp_alerts: []}
