rule_files: [../rules.yml]
group_eval_order: [rackmedic-recording, rackmedic-pages, rackmedic-tickets]
tests:
  - name: firing
    interval: 1m
    input_series:
      - series: 'rackmedic_certificate_start_timestamp_seconds{job="rackmedic",instance="head01:9477",listener="agents"}'
        values: -6652800x19 1200x10
      - series: 'rackmedic_certificate_expiry_timestamp_seconds{job="rackmedic",instance="head01:9477",listener="agents"}'
        values: 1123200x19 7777200x10
    alert_rule_test:
      - {eval_time: 9m, alertname: RackmedicCertificateExpiring, exp_alerts: []}
      - eval_time: 11m
        alertname: RackmedicCertificateExpiring
        exp_alerts:
          - exp_labels: {severity: warning, job: rackmedic, instance: "head01:9477", listener: agents}
            exp_annotations:
              summary: A certificate of the collector is about to expire, or has expired.
              description: >-
                The certificate of the agents port of head01:9477 ends at 1970-01-14 00:00:00 +0000 UTC. Do: renew it. If you
                have, the collector's log says why the new one is not in use.
              page_url: http://head01:9477/
              runbook_url: http://head01:9477/runbooks/RackmedicCertificateExpiring
      - {eval_time: 21m, alertname: RackmedicCertificateExpiring, exp_alerts: []}

  - name: firing once it has expired
    interval: 1m
    input_series:
      - series: 'rackmedic_certificate_start_timestamp_seconds{job="rackmedic",instance="head01:9477",listener="agents"}'
        values: -3600x30
      - series: 'rackmedic_certificate_expiry_timestamp_seconds{job="rackmedic",instance="head01:9477",listener="agents"}'
        values: 60x30
    alert_rule_test:
      - eval_time: 20m
        alertname: RackmedicCertificateExpiring
        exp_alerts:
          - exp_labels: {severity: warning, job: rackmedic, instance: "head01:9477", listener: agents}
            exp_annotations:
              summary: A certificate of the collector is about to expire, or has expired.
              description: >-
                The certificate of the agents port of head01:9477 ends at 1970-01-01 00:01:00 +0000 UTC. Do: renew it. If you
                have, the collector's log says why the new one is not in use.
              page_url: http://head01:9477/
              runbook_url: http://head01:9477/runbooks/RackmedicCertificateExpiring

  - name: quiet
    interval: 1m
    input_series:
      - series: 'rackmedic_certificate_start_timestamp_seconds{job="rackmedic",instance="head01:9477",listener="agents"}'
        values: -6480000x30
      - series: 'rackmedic_certificate_expiry_timestamp_seconds{job="rackmedic",instance="head01:9477",listener="agents"}'
        values: 1296000x30
    alert_rule_test:
      - {eval_time: 30m, alertname: RackmedicCertificateExpiring, exp_alerts: []}

  - name: quiet with a third of one day left
    interval: 1m
    input_series:
      - series: 'rackmedic_certificate_start_timestamp_seconds{job="rackmedic",instance="head01:9477",listener="agents"}'
        values: -57600x30
      - series: 'rackmedic_certificate_expiry_timestamp_seconds{job="rackmedic",instance="head01:9477",listener="agents"}'
        values: 28800x30
    alert_rule_test:
      - {eval_time: 30m, alertname: RackmedicCertificateExpiring, exp_alerts: []}

  - name: missing data
    interval: 1m
    input_series:
      - series: 'rackmedic_certificate_start_timestamp_seconds{job="rackmedic",instance="head01:9477",listener="agents"}'
        values: -6652800 stale
      - series: 'rackmedic_certificate_expiry_timestamp_seconds{job="rackmedic",instance="head01:9477",listener="agents"}'
        values: 1123200 stale
    alert_rule_test:
      - {eval_time: 15m, alertname: RackmedicCertificateExpiring, exp_alerts: []}
