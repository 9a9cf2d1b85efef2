collector: head01:9478
tokenFile: /etc/rackmedic/join.token
node: gpu01
root: /
data: /var/lib/rackmedic/agent
automation: assist
allow: [make-device-nodes]
ignore:
  - {kind: port-down, device: mlx5_1/1}
telemetryInterval: 5s
deadline: 30s
grace: 10m
debounce: 2s
handsOff: 1h
