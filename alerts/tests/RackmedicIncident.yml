rule_files: [../rules.yml]
group_eval_order: [rackmedic-recording, rackmedic-pages, rackmedic-tickets]
tests:
  - name: firing
    interval: 1m
    input_series:
      - series: 'rackmedic_incident_nodes{job="rackmedic",instance="head01:9477",incident="7-i1",symptom="ports down or flapping",shared="rack r01"}'
        values: 8 stale
      - series: 'rackmedic_incident_nodes{job="rackmedic",instance="head01:9477",incident="7-i1",symptom="ports down or flapping",shared="pdu east"}'
        values: _ 40x60
    alert_rule_test:
      - {eval_time: 0m, alertname: RackmedicIncident, exp_alerts: []}
      - eval_time: 1m
        alertname: RackmedicIncident
        exp_alerts:
          - exp_labels: {severity: critical, job: rackmedic, instance: "head01:9477", incident: 7-i1, symptom: ports down or flapping}
            exp_annotations:
              summary: Many nodes have failed in the same way.
              description: >-
                Broken: ports down or flapping on 40 nodes that share pdu east. Tried: nothing, since repairing them
                one by one would not help. Do: fix what they share; 'rackmedic incidents' lists the nodes, which
                return by themselves.
              page_url: http://head01:9477/#/incidents
              runbook_url: http://head01:9477/runbooks/RackmedicIncident

  - name: firing through a restart
    interval: 1m
    input_series:
      - series: 'rackmedic_incident_nodes{job="rackmedic",instance="head01:9477",incident="7-i1",symptom="silence",shared="rack r01"}'
        values: 3x9 stale 3x20
      - series: 'rackmedic_node_up{job="rackmedic",instance="head01:9477",node="gpu01"}'
        values: 1x9 stale 0 0 1x20
      - series: 'rackmedic_node_up{job="rackmedic",instance="head01:9477",node="gpu02"}'
        values: 1x9 stale 0 0 1x20
      - series: 'rackmedic_node_up{job="rackmedic",instance="head01:9477",node="gpu03"}'
        values: 1x9 stale 0 0 1x20
    alert_rule_test:
      - eval_time: 17m
        alertname: RackmedicIncident
        exp_alerts:
          - exp_labels: {severity: critical, job: rackmedic, instance: "head01:9477", incident: 7-i1, symptom: silence}
            exp_annotations:
              summary: Many nodes have failed in the same way.
              description: >-
                Broken: silence on 3 nodes that share rack r01. Tried: nothing, since repairing them one by one would
                not help. Do: fix what they share; 'rackmedic incidents' lists the nodes, which return by themselves.
              page_url: http://head01:9477/#/incidents
              runbook_url: http://head01:9477/runbooks/RackmedicIncident

  - name: firing for as long as a rack is dark
    interval: 1m
    input_series:
      - series: 'rackmedic_incident_nodes{job="rackmedic",instance="head01:9477",incident="7-i1",symptom="silence",shared="rack r01"}'
        values: 3x60
      - series: 'rackmedic_node_up{job="rackmedic",instance="head01:9477",node="gpu01"}'
        values: 0x60
      - series: 'rackmedic_node_foreign_claim{job="rackmedic",instance="head01:9477",node="gpu01",owner="scheduler",kind="down"}'
        values: _x5 1x55
      - series: 'rackmedic_node_up{job="rackmedic",instance="head01:9477",node="gpu02"}'
        values: 0x60
      - series: 'rackmedic_node_foreign_claim{job="rackmedic",instance="head01:9477",node="gpu02",owner="scheduler",kind="down"}'
        values: _x5 1x55
      - series: 'rackmedic_node_up{job="rackmedic",instance="head01:9477",node="gpu03"}'
        values: 0x60
      - series: 'rackmedic_node_foreign_claim{job="rackmedic",instance="head01:9477",node="gpu03",owner="scheduler",kind="down"}'
        values: _x5 1x55
      - series: 'rackmedic_node_up{job="rackmedic",instance="head01:9477",node="gpu04"}'
        values: 1x60
      - series: 'rackmedic_node_up{job="rackmedic",instance="head01:9477",node="gpu05"}'
        values: 1x60
      - series: 'rackmedic_node_up{job="rackmedic",instance="head01:9477",node="gpu06"}'
        values: 1x60
      - series: 'rackmedic_node_up{job="rackmedic",instance="head01:9477",node="gpu07"}'
        values: 1x60
    alert_rule_test:
      - eval_time: 55m
        alertname: RackmedicIncident
        exp_alerts:
          - exp_labels: {severity: critical, job: rackmedic, instance: "head01:9477", incident: 7-i1, symptom: silence}
            exp_annotations:
              summary: Many nodes have failed in the same way.
              description: >-
                Broken: silence on 3 nodes that share rack r01. Tried: nothing, since repairing them one by one would
                not help. Do: fix what they share; 'rackmedic incidents' lists the nodes, which return by themselves.
              page_url: http://head01:9477/#/incidents
              runbook_url: http://head01:9477/runbooks/RackmedicIncident

  - name: firing for hangs
    interval: 1m
    input_series:
      - series: 'rackmedic_incident_nodes{job="rackmedic",instance="head01:9477",incident="7-i1",symptom="driver-hung",shared="rack r01"}'
        values: 4x20
    alert_rule_test:
      - {eval_time: 0m, alertname: RackmedicIncident, exp_alerts: []}
      - eval_time: 1m
        alertname: RackmedicIncident
        exp_alerts:
          - exp_labels: {severity: critical, job: rackmedic, instance: "head01:9477", incident: 7-i1, symptom: driver-hung}
            exp_annotations:
              summary: Many nodes have failed in the same way.
              description: >-
                Broken: driver-hung on 4 nodes that share rack r01. Tried: nothing, since repairing them one by one
                would not help. Do: fix what they share; 'rackmedic incidents' lists the nodes, which may need a reboot.
              page_url: http://head01:9477/#/incidents
              runbook_url: http://head01:9477/runbooks/RackmedicIncident

  - name: quiet
    interval: 1m
    input_series:
      - series: 'rackmedic_incident_nodes{job="rackmedic",instance="head01:9477",incident="7-i1",symptom="silence",shared="nothing that is known"}'
        values: _ 3x5 stale
      - series: 'rackmedic_node_up{job="rackmedic",instance="head01:9477",node="gpu01"}'
        values: 0x2 1x60
      - series: 'rackmedic_node_up{job="rackmedic",instance="head01:9477",node="gpu02"}'
        values: 0x2 1x60
      - series: 'rackmedic_node_up{job="rackmedic",instance="head01:9477",node="gpu03"}'
        values: 0x2 1x60
    alert_rule_test:
      - {eval_time: 6m, alertname: RackmedicIncident, exp_alerts: []}

  - name: missing data
    interval: 1m
    input_series:
      - series: 'rackmedic_incident_nodes{job="rackmedic",instance="head01:9477",incident="7-i1",symptom="port-no-sm",shared="the subnet manager"}'
        values: 40 stale
    alert_rule_test:
      - {eval_time: 3m, alertname: RackmedicIncident, exp_alerts: []}
