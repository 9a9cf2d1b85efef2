# Scrapes the collector in place of dcgm-exporter. Add this job to your Prometheus's own.
scrape_configs:
  - job_name: dcgm-exporter
    # Each series brings its node's name as its instance.
    honor_labels: true
    http_sd_configs: [{url: "http://127.0.0.1:9477/metrics/dcgm/targets"}]
    # The shard tells the targets apart, and is no label of dcgm-exporter's.
    metric_relabel_configs: [{action: labeldrop, regex: shard}]
