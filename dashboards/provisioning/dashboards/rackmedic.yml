apiVersion: 1
providers:
  - name: rackmedic
    folder: Rackmedic
    type: file
    options:
      path: /var/lib/grafana/dashboards/rackmedic
