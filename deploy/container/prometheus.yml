global:
  scrape_interval: 15s
  evaluation_interval: 15s
scrape_configs:
  - job_name: rackmedic
    http_sd_configs: [{url: "http://127.0.0.1:9477/metrics/targets"}]
rule_files: [rules.yml]
alerting:
  alertmanagers: [{static_configs: [{targets: ["127.0.0.1:9093"]}]}]
