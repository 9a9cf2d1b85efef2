# Only for a Grafana that has no Prometheus yet. The dashboards work with any.
apiVersion: 1
datasources:
  - name: Prometheus
    uid: prometheus
    type: prometheus
    access: proxy
    url: http://127.0.0.1:9090
    jsonData:
      # Prometheus's scrape_interval, from which $__rate_interval follows.
      timeInterval: 15s
