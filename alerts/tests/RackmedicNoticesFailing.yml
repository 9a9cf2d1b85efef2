rule_files: [../rules.yml]
group_eval_order: [rackmedic-recording, rackmedic-pages, rackmedic-tickets]
tests:
  - name: firing
    interval: 1m
    input_series:
      - series: 'rackmedic_notice_receivers_failing{job="rackmedic",instance="head01:9477"}'
        values: 1x60
    alert_rule_test:
      - {eval_time: 29m, alertname: RackmedicNoticesFailing, exp_alerts: []}
      - eval_time: 30m
        alertname: RackmedicNoticesFailing
        exp_alerts:
          - exp_labels: {severity: warning, job: rackmedic, instance: "head01:9477"}
            exp_annotations:
              summary: A receiver does not take its notices.
              description: >-
                Its messages wait, and the oldest are dropped in the end. Do: 'rackmedic notices' says which one, and why.
              page_url: http://head01:9477/
              runbook_url: http://head01:9477/runbooks/RackmedicNoticesFailing

  - name: quiet
    interval: 1m
    input_series:
      - series: 'rackmedic_notice_receivers_failing{job="rackmedic",instance="head01:9477"}'
        values: 1 0x60
    alert_rule_test:
      - {eval_time: 34m, alertname: RackmedicNoticesFailing, exp_alerts: []}

  - name: missing data
    interval: 1m
    input_series:
      - series: 'rackmedic_notice_receivers_failing{job="rackmedic",instance="head01:9477"}'
        values: 1 stale
    alert_rule_test:
      - {eval_time: 31m, alertname: RackmedicNoticesFailing, exp_alerts: []}
