rule_files: [../rules.yml]
group_eval_order: [rackmedic-recording, rackmedic-pages, rackmedic-tickets]
tests:
  - name: firing
    interval: 1m
    input_series:
      - series: 'rackmedic_automation_stopped{job="rackmedic",instance="head01:9477"}'
        values: 1x300
    alert_rule_test:
      - {eval_time: 239m, alertname: RackmedicAutomationStopped, exp_alerts: []}
      - eval_time: 240m
        alertname: RackmedicAutomationStopped
        exp_alerts:
          - exp_labels: {severity: warning, job: rackmedic, instance: "head01:9477"}
            exp_annotations:
              summary: Automation has been stopped for four hours.
              description: >-
                Nothing is drained, repaired or returned. Do: 'rackmedic automation' says who stopped it; 'rackmedic
                automation resume' ends that.
              page_url: http://head01:9477/
              runbook_url: http://head01:9477/runbooks/RackmedicAutomationStopped

  - name: quiet
    interval: 1m
    input_series:
      - series: 'rackmedic_automation_stopped{job="rackmedic",instance="head01:9477"}'
        values: 1 0x300
    alert_rule_test:
      - {eval_time: 244m, alertname: RackmedicAutomationStopped, exp_alerts: []}

  - name: missing data
    interval: 1m
    input_series:
      - series: 'rackmedic_automation_stopped{job="rackmedic",instance="head01:9477"}'
        values: 1 stale
    alert_rule_test:
      - {eval_time: 241m, alertname: RackmedicAutomationStopped, exp_alerts: []}
