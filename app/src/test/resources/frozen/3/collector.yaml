database: postgresql://rackmedic@db1:5432/rackmedic?sslmode=verify-full
databasePasswordFile: database.password
keepHistory: 90d
grafana: https://grafana.example.org
metrics: {shards: 4, healthOnly: true}
alertmanager:
  nodeLabels: [host]
  fresh: 10m
  findings:
    - {alert: GspTimeout, labels: {vendor: acme}, kind: gpu-xid, severity: failed, needs: replacement, deviceLabels: gpu, codeLabel: xid, advice: Replace it.}
    - {alert: FanTooSlow}
