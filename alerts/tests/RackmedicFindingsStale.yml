rule_files: [../rules.yml]
group_eval_order: [rackmedic-recording, rackmedic-pages, rackmedic-tickets]
tests:
  - name: firing
    interval: 1m
    input_series:
      - series: 'rackmedic_findings_stale{job="rackmedic",instance="head01:9477"}'
        values: 1x60
    alert_rule_test:
      - {eval_time: 2m, alertname: RackmedicFindingsStale, exp_alerts: []}
      - eval_time: 3m
        alertname: RackmedicFindingsStale
        exp_alerts:
          - exp_labels: {severity: critical, job: rackmedic, instance: "head01:9477"}
            exp_annotations:
              summary: The collector takes in no new faults.
              description: >-
                The collector's disk hangs, or its database has been unreachable for too long, so new faults are not recorded. Do: read the
                collector's log, and fix its disk or its PostgreSQL.
              page_url: http://head01:9477/
              runbook_url: http://head01:9477/runbooks/RackmedicFindingsStale

  - name: quiet
    interval: 1m
    input_series:
      - series: 'rackmedic_findings_stale{job="rackmedic",instance="head01:9477"}'
        values: 1 1 0x60
    alert_rule_test:
      - {eval_time: 4m, alertname: RackmedicFindingsStale, exp_alerts: []}

  - name: missing data
    interval: 1m
    input_series:
      - series: 'rackmedic_findings_stale{job="rackmedic",instance="head01:9477"}'
        values: 1 stale
    alert_rule_test:
      - {eval_time: 4m, alertname: RackmedicFindingsStale, exp_alerts: []}
