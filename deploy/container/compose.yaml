# A collector with Prometheus, Alertmanager and Grafana. docs/install.md has the steps.
# No container engine has run this file.
#
# All share the host's network: link tests need the address from which each agent really connects.
# Only the agents' port, 9478, listens beyond the loopback.
name: rackmedic

x-service: &service
  network_mode: host
  restart: unless-stopped

services:
  collector:
    <<: *service
    build:
      context: ../../dist
      dockerfile: ../deploy/container/Containerfile
      target: collector
    environment:
      RACKMEDIC_GRAFANA: http://127.0.0.1:3000
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    ulimits: {nofile: 131072}
    tmpfs: [/tmp]
    volumes:
      - collector:/var/lib/rackmedic
      - ../package/collector.yaml:/etc/rackmedic/collector.yaml:ro

  prometheus:
    <<: *service
    image: prom/prometheus:v2.53.4
    command:
      - --config.file=/etc/prometheus/prometheus.yml
      - --storage.tsdb.path=/prometheus
      - --web.listen-address=127.0.0.1:9090
    volumes:
      - prometheus:/prometheus
      - ./prometheus.yml:/etc/prometheus/prometheus.yml:ro
      - ../../alerts/rules.yml:/etc/prometheus/rules.yml:ro

  alertmanager:
    <<: *service
    image: prom/alertmanager:v0.28.1
    command:
      - --config.file=/etc/alertmanager/alertmanager.yml
      - --storage.path=/alertmanager
      - --web.listen-address=127.0.0.1:9093
      - --cluster.listen-address=
    volumes:
      - alertmanager:/alertmanager
      - ../../alerts/alertmanager.yml:/etc/alertmanager/alertmanager.yml:ro
      # For alerts.token, if other people's alerts are to trigger repairs.
      - ./tokens:/etc/rackmedic:ro

  grafana:
    <<: *service
    image: grafana/grafana:11.6.0
    environment:
      GF_SERVER_HTTP_ADDR: 127.0.0.1
      GF_SECURITY_ADMIN_PASSWORD: ${GRAFANA_PASSWORD:?Set GRAFANA_PASSWORD for Grafana's user admin}
    volumes:
      - grafana:/var/lib/grafana
      - ../../dashboards/provisioning/dashboards:/etc/grafana/provisioning/dashboards:ro
      - ../../dashboards/provisioning/datasources:/etc/grafana/provisioning/datasources:ro
      - ../../dashboards:/var/lib/grafana/dashboards/rackmedic:ro

volumes:
  collector:
  prometheus:
  alertmanager:
  grafana:
