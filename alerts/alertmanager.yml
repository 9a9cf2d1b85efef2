# Put your own pager and ticket system in place of the first two receivers. docs/alerts.md has the rest.
route:
  receiver: tickets
  # Nodes that fail together share one notification, and each incident has its own.
  group_by: [cluster, alertname, incident]
  group_wait: 30s
  group_interval: 5m
  repeat_interval: 24h
  routes:
    # Other people's alerts that Rackmedic is to act on. It pages if it cannot cure the node.
    # It acts only on an alert that it has lately heard of, so they are repeated often.
    - receiver: rackmedic
      matchers: [rackmedic="true"]
      group_wait: 5s
      group_interval: 30s
      repeat_interval: 1m

    - receiver: on-call
      matchers: [severity="critical"]
      # A pager would add a second node to the first one's page, which may have been acknowledged.
      group_by: [cluster, alertname, incident, symptom, shared, node]
      repeat_interval: 4h

inhibit_rules:
  # What follows from a lost fleet or collector is not told node by node.
  - source_matchers: [alertname=~"RackmedicFleetSilent|RackmedicCollectorDown|RackmedicNoLeader"]
    target_matchers: [alertname=~"RackmedicRepairStuck|RackmedicNodeSilent|RackmedicNodeUnwell|RackmedicNodeUnseen|RackmedicNodesWithoutAgent"]
    equal: [cluster]

  - source_matchers: [alertname="RackmedicRepairsBlocked"]
    target_matchers: [alertname=~"RackmedicSchedulerDown|RackmedicStoreDown"]
    equal: [cluster]

  - source_matchers: [alertname="RackmedicFindingsStale"]
    target_matchers: [alertname=~"RackmedicStoreDown|RackmedicRepairsBlocked"]
    equal: [cluster, instance]

  # A node that has paged needs no ticket as well.
  - source_matchers: [alertname=~"Rackmedic.+", severity="critical", node=~".+"]
    target_matchers: [alertname=~"Rackmedic.+", severity="warning"]
    equal: [cluster, node]

receivers:
  - name: on-call
    webhook_configs:
      - url: http://127.0.0.1:9479/on-call

  - name: tickets
    webhook_configs:
      - url: http://127.0.0.1:9479/tickets

  - name: rackmedic
    webhook_configs:
      - url: http://127.0.0.1:9477/api/v1/alertmanager
        # A finding clears when its alert is resolved.
        send_resolved: true
        http_config:
          authorization:
            credentials_file: /etc/rackmedic/alerts.token
