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
thresholds: {symbol-errors: 500}
xids:
  - {code: 31, class: reset, count: 20, window: 10m}
sxids:
  - {code: 22013, class: link}
drills: true
