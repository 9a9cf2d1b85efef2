data: /var/lib/rackmedic/collector
listen: 0.0.0.0:9477
agentListen: "[::]:9478"
automation: auto
labels:
  - nodes: gpu[01-04]
    set: {pool: canary}
overrides:
  - nodes: gpu[01-02]
    labels: {pool: canary}
    actions: [load-module]
    automation: observe
diskless: gpu[03-04]
silence: 1m
protectMetrics: true
repairs:
  maxFailures: 2
  backoff: 30s
  perNodeHourly: 5
  fleetPerMinute: 60
