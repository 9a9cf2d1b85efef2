rule_files: [../rules.yml]
group_eval_order: [rackmedic-recording, rackmedic-pages, rackmedic-tickets]
tests:
  - name: firing
    interval: 1m
    input_series:
      - series: 'rackmedic_treatment_since_timestamp_seconds{job="rackmedic",instance="head01:9477",node="gpu07",ladder="port",phase="draining"}'
        values: -86370x60
      - series: 'rackmedic_treatment_waiting{job="rackmedic",instance="head01:9477",node="gpu07",guard="jobs"}'
        values: 1x60
    alert_rule_test:
      - {eval_time: 5m, alertname: RackmedicDrainTakesLong, exp_alerts: []}
      - eval_time: 6m
        alertname: RackmedicDrainTakesLong
        exp_alerts:
          - exp_labels: {severity: warning, job: rackmedic, instance: "head01:9477", node: gpu07}
            exp_annotations:
              summary: A drain has waited a day for its jobs.
              description: >-
                gpu07 has been draining for a day, and takes no new job. Do: 'rackmedic explain gpu07' names the jobs
                or processes.
              page_url: http://head01:9477/#/nodes/gpu07
              runbook_url: http://head01:9477/runbooks/RackmedicDrainTakesLong

  - name: quiet
    interval: 1m
    input_series:
      - series: 'rackmedic_treatment_since_timestamp_seconds{job="rackmedic",instance="head01:9477",node="held",ladder="port",phase="draining"}'
        values: -86370x60
      - series: 'rackmedic_treatment_waiting{job="rackmedic",instance="head01:9477",node="held",guard="hold"}'
        values: 1x60
      - series: 'rackmedic_treatment_since_timestamp_seconds{job="rackmedic",instance="head01:9477",node="recent",ladder="port",phase="draining"}'
        values: 0x60
      - series: 'rackmedic_treatment_waiting{job="rackmedic",instance="head01:9477",node="recent",guard="jobs"}'
        values: 1x60
    alert_rule_test:
      - {eval_time: 10m, alertname: RackmedicDrainTakesLong, exp_alerts: []}

  - name: missing data
    interval: 1m
    input_series:
      - series: 'rackmedic_treatment_since_timestamp_seconds{job="rackmedic",instance="head01:9477",node="gpu07",ladder="port",phase="draining"}'
        values: -86370x2 stale
      - series: 'rackmedic_treatment_waiting{job="rackmedic",instance="head01:9477",node="gpu07",guard="jobs"}'
        values: 1x2 stale
    alert_rule_test:
      - {eval_time: 7m, alertname: RackmedicDrainTakesLong, exp_alerts: []}
