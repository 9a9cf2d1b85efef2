rule_files: [../rules.yml]
group_eval_order: [rackmedic-recording, rackmedic-pages, rackmedic-tickets]
tests:
  - name: firing
    interval: 1m
    input_series:
      - series: 'rackmedic_node_needs_person_info{job="rackmedic",instance="head01:9477",node="gpu01",cause="driver-hung",fault="driver-hung nvml"}'
        values: 1x60
      - series: 'rackmedic_node_incident{job="rackmedic",instance="head01:9477",node="gpu01",symptom="gpu-xid 79",shared="rack a"}'
        values: 1x60
      - series: 'rackmedic_node_needs_person_info{job="rackmedic",instance="head01:9477",node="gpu02",cause="driver-hung",fault="driver-hung nvml"}'
        values: 1x60
      - series: 'rackmedic_node_incident{job="rackmedic",instance="head01:9477",node="gpu02",symptom="gpu-xid 79",shared="rack a"}'
        values: 1x60
      - series: 'rackmedic_node_needs_person_info{job="rackmedic",instance="head01:9477",node="gpu03",cause="driver-hung",fault="driver-hung nvml"}'
        values: 1x60
      - series: 'rackmedic_node_incident{job="rackmedic",instance="head01:9477",node="gpu03",symptom="gpu-xid 79",shared="rack a"}'
        values: 1x60
      - series: 'rackmedic_node_needs_person_info{job="rackmedic",instance="head01:9477",node="gpu09",cause="driver-hung",fault="driver-hung nvml"}'
        values: 1x60
      - series: 'rackmedic_node_incident{job="rackmedic",instance="head01:9477",node="gpu09",symptom="gpu-xid 79",shared="rack b"}'
        values: 1x60
    alert_rule_test:
      - {eval_time: 3m, alertname: RackmedicManyDriversHung, exp_alerts: []}
      - eval_time: 4m
        alertname: RackmedicManyDriversHung
        exp_alerts: &shared-page
          - exp_labels: {severity: critical, job: rackmedic, instance: "head01:9477", symptom: gpu-xid 79, shared: rack a}
            exp_annotations:
              summary: Drivers hang on many nodes that are in another incident.
              description: >-
                Broken: driver-hung on 3 nodes that share rack a, besides gpu-xid 79. Tried: nothing. Do: mend what
                they share; 'rackmedic status' lists first those that need you, perhaps for a reboot.
              page_url: http://head01:9477/#/incidents
              runbook_url: http://head01:9477/runbooks/RackmedicManyDriversHung
    promql_expr_test:
      - expr: count by (node) (ALERTS{alertname="RackmedicDriverHung"})
        eval_time: 9m
        exp_samples: [{labels: '{node="gpu09"}', value: 1}]

  - name: a third hang that comes and goes hides no other
    interval: 1m
    input_series:
      - series: 'rackmedic_node_needs_person_info{job="rackmedic",instance="head01:9477",node="gpu01",cause="driver-hung",fault="driver-hung nvml"}'
        values: 1x60
      - series: 'rackmedic_node_incident{job="rackmedic",instance="head01:9477",node="gpu01",symptom="gpu-xid 79",shared="rack a"}'
        values: 1x60
      - series: 'rackmedic_node_needs_person_info{job="rackmedic",instance="head01:9477",node="gpu02",cause="driver-hung",fault="driver-hung nvml"}'
        values: 1x60
      - series: 'rackmedic_node_incident{job="rackmedic",instance="head01:9477",node="gpu02",symptom="gpu-xid 79",shared="rack a"}'
        values: 1x60
      - series: 'rackmedic_node_needs_person_info{job="rackmedic",instance="head01:9477",node="gpu03",cause="driver-hung",fault="driver-hung nvml"}'
        values: 1 1 1 stale 1 1 1 stale 1 1 1 stale 1 1 1 stale 1 1 1 stale
      - series: 'rackmedic_node_incident{job="rackmedic",instance="head01:9477",node="gpu03",symptom="gpu-xid 79",shared="rack a"}'
        values: 1x60
    alert_rule_test:
      - {eval_time: 18m, alertname: RackmedicManyDriversHung, exp_alerts: []}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertname=~".+Hung",alertstate="firing"})
        eval_time: 19m
        exp_samples: [{labels: '{alertname="RackmedicDriverHung"}', value: 2}]

  - name: two brief stalls do not page again for a hang
    interval: 1m
    input_series:
      - series: 'rackmedic_node_needs_person_info{job="rackmedic",instance="head01:9477",node="gpu01",cause="driver-hung",fault="driver-hung nvml"}'
        values: 1x60
      - series: 'rackmedic_node_incident{job="rackmedic",instance="head01:9477",node="gpu01",symptom="gpu-xid 79",shared="rack a"}'
        values: 1x60
      - series: 'rackmedic_node_needs_person_info{job="rackmedic",instance="head01:9477",node="gpu02",cause="driver-hung",fault="driver-hung nvml"}'
        values: _x10 1 stale
      - series: 'rackmedic_node_incident{job="rackmedic",instance="head01:9477",node="gpu02",symptom="gpu-xid 79",shared="rack a"}'
        values: 1x60
      - series: 'rackmedic_node_needs_person_info{job="rackmedic",instance="head01:9477",node="gpu03",cause="driver-hung",fault="driver-hung nvml"}'
        values: _x10 1 stale
      - series: 'rackmedic_node_incident{job="rackmedic",instance="head01:9477",node="gpu03",symptom="gpu-xid 79",shared="rack a"}'
        values: 1x60
    alert_rule_test:
      - {eval_time: 11m, alertname: RackmedicManyDriversHung, exp_alerts: []}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertname=~".+Hung",alertstate="firing"})
        eval_time: 9m
        exp_samples: [{labels: '{alertname="RackmedicDriverHung"}', value: 1}]
      - expr: count by (alertname) (ALERTS{alertname=~".+Hung",alertstate="firing"})
        eval_time: 19m
        exp_samples: [{labels: '{alertname="RackmedicDriverHung"}', value: 1}]

  - name: a restart of the collector does not page for each
    interval: 1m
    input_series:
      - series: 'rackmedic_node_needs_person_info{job="rackmedic",instance="head01:9477",node="gpu01",cause="driver-hung",fault="driver-hung nvml"}'
        values: 1x9 stale _ 1x40
      - series: 'rackmedic_node_incident{job="rackmedic",instance="head01:9477",node="gpu01",symptom="gpu-xid 79",shared="rack a"}'
        values: 1x60
      - series: 'rackmedic_node_needs_person_info{job="rackmedic",instance="head01:9477",node="gpu02",cause="driver-hung",fault="driver-hung nvml"}'
        values: 1x9 stale _ 1x40
      - series: 'rackmedic_node_incident{job="rackmedic",instance="head01:9477",node="gpu02",symptom="gpu-xid 79",shared="rack a"}'
        values: 1x60
      - series: 'rackmedic_node_needs_person_info{job="rackmedic",instance="head01:9477",node="gpu03",cause="driver-hung",fault="driver-hung nvml"}'
        values: 1x9 stale _ 1x40
      - series: 'rackmedic_node_incident{job="rackmedic",instance="head01:9477",node="gpu03",symptom="gpu-xid 79",shared="rack a"}'
        values: 1x60
    alert_rule_test:
      - {eval_time: 11m, alertname: RackmedicManyDriversHung, exp_alerts: *shared-page}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertname=~".+Hung",alertstate="firing"})
        eval_time: 5m
        exp_samples: [{labels: '{alertname="RackmedicManyDriversHung"}', value: 1}]
      - expr: count by (alertname) (ALERTS{alertname=~".+Hung",alertstate="firing"})
        eval_time: 19m
        exp_samples: [{labels: '{alertname="RackmedicManyDriversHung"}', value: 1}]

  - name: those that are left page by themselves
    interval: 1m
    input_series:
      - series: 'rackmedic_node_needs_person_info{job="rackmedic",instance="head01:9477",node="gpu01",cause="driver-hung",fault="driver-hung nvml"}'
        values: 1x60
      - series: 'rackmedic_node_incident{job="rackmedic",instance="head01:9477",node="gpu01",symptom="gpu-xid 79",shared="rack a"}'
        values: 1x60
      - series: 'rackmedic_node_needs_person_info{job="rackmedic",instance="head01:9477",node="gpu02",cause="driver-hung",fault="driver-hung nvml"}'
        values: 1x7 stale
      - series: 'rackmedic_node_incident{job="rackmedic",instance="head01:9477",node="gpu02",symptom="gpu-xid 79",shared="rack a"}'
        values: 1x60
      - series: 'rackmedic_node_needs_person_info{job="rackmedic",instance="head01:9477",node="gpu03",cause="driver-hung",fault="driver-hung nvml"}'
        values: 1x7 stale
      - series: 'rackmedic_node_incident{job="rackmedic",instance="head01:9477",node="gpu03",symptom="gpu-xid 79",shared="rack a"}'
        values: 1x60
    alert_rule_test:
      - {eval_time: 25m, alertname: RackmedicManyDriversHung, exp_alerts: []}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertname=~".+Hung",alertstate="firing"})
        eval_time: 9m
        exp_samples: [{labels: '{alertname="RackmedicManyDriversHung"}', value: 1}]
      - expr: count by (alertname) (ALERTS{alertname=~".+Hung",alertstate="firing"})
        eval_time: 25m
        exp_samples: [{labels: '{alertname="RackmedicDriverHung"}', value: 1}]

  - name: quiet
    interval: 1m
    input_series:
      - series: 'rackmedic_node_needs_person_info{job="rackmedic",instance="head01:9477",node="gpu01",cause="driver-hung",fault="driver-hung nvml"}'
        values: 1x60
      - series: 'rackmedic_node_incident{job="rackmedic",instance="head01:9477",node="gpu01",symptom="gpu-xid 79",shared="rack a"}'
        values: 1x60
      - series: 'rackmedic_node_needs_person_info{job="rackmedic",instance="head01:9477",node="gpu02",cause="driver-hung",fault="driver-hung nvml"}'
        values: 1x60
      - series: 'rackmedic_node_incident{job="rackmedic",instance="head01:9477",node="gpu02",symptom="gpu-xid 79",shared="rack a"}'
        values: 1x60
      - series: 'rackmedic_node_needs_person_info{job="rackmedic",instance="head01:9477",node="gpu09",cause="driver-hung",fault="driver-hung nvml"}'
        values: 1x60
      - series: 'rackmedic_node_incident{job="rackmedic",instance="head01:9477",node="gpu09",symptom="gpu-xid 79",shared="rack b"}'
        values: 1x60
      - series: 'rackmedic_node_needs_person_info{job="rackmedic",instance="head01:9477",node="held",cause="driver-hung",fault="driver-hung nvml"}'
        values: 1x60
      - series: 'rackmedic_node_incident{job="rackmedic",instance="head01:9477",node="held",symptom="gpu-xid 79",shared="rack a"}'
        values: 1x60
      - series: 'rackmedic_node_held{job="rackmedic",instance="head01:9477",node="held"}'
        values: 1x60
    alert_rule_test:
      - {eval_time: 9m, alertname: RackmedicManyDriversHung, exp_alerts: []}
    promql_expr_test:
      - expr: count(ALERTS{alertname="RackmedicDriverHung",alertstate="firing"})
        eval_time: 9m
        exp_samples: [{labels: "{}", value: 3}]

  - name: missing data
    interval: 1m
    input_series:
      - series: 'rackmedic_node_needs_person_info{job="rackmedic",instance="head01:9477",node="gpu01",cause="driver-hung",fault="driver-hung nvml"}'
        values: 1 stale
      - series: 'rackmedic_node_incident{job="rackmedic",instance="head01:9477",node="gpu01",symptom="gpu-xid 79",shared="rack a"}'
        values: 1 stale
      - series: 'rackmedic_node_needs_person_info{job="rackmedic",instance="head01:9477",node="gpu02",cause="driver-hung",fault="driver-hung nvml"}'
        values: 1 stale
      - series: 'rackmedic_node_incident{job="rackmedic",instance="head01:9477",node="gpu02",symptom="gpu-xid 79",shared="rack a"}'
        values: 1 stale
      - series: 'rackmedic_node_needs_person_info{job="rackmedic",instance="head01:9477",node="gpu03",cause="driver-hung",fault="driver-hung nvml"}'
        values: 1 stale
      - series: 'rackmedic_node_incident{job="rackmedic",instance="head01:9477",node="gpu03",symptom="gpu-xid 79",shared="rack a"}'
        values: 1 stale
    alert_rule_test:
      - {eval_time: 6m, alertname: RackmedicManyDriversHung, exp_alerts: []}
