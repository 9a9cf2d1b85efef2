# Images are built from deploy/container/Containerfile and pushed to a registry of your own.
image:
  # As in registry.example.org/tools. Empty for images that are already on the nodes.
  registry: ""
  # The chart's appVersion if empty.
  tag: ""
  pullPolicy: IfNotPresent
  pullSecrets: []

agent:
  enabled: true
  # A Secret with the key join.token. The agents wait until it exists.
  joinTokenSecret: rackmedic-join
  # HOST:PORT of collectors outside this release.
  collectors: []
  # Keys of docs/settings.md.
  settings: {}
  # The agent is copied here on each node and run from here, so it must not be mounted noexec.
  programFolder: /var/lib/rackmedic/program
  nodeSelector:
    kubernetes.io/os: linux
  # It must stay on a node that is tainted for being ill.
  tolerations:
    - operator: Exists
  priorityClassName: ""
  # Repairs and tests run in the node's own systemd scopes. On a node without systemd, remove the limit.
  resources:
    requests: {cpu: 10m, memory: 160Mi}
    limits: {memory: 384Mi}

collector:
  enabled: true
  # More than one needs a database.
  replicas: 1
  # Keys of docs/settings.md.
  settings:
    automation: assist
  database:
    # As in postgresql://rackmedic@db1:5432/rackmedic. Empty for SQLite on a volume.
    url: ""
    # A Secret with the key password.
    passwordSecret: ""
  volume:
    size: 10Gi
    storageClassName: ""
  # A Secret of type kubernetes.io/tls, for the HTTP port.
  tlsSecret: ""
  extraArgs: []
  # Options for the JVM, as in -Xmx2g. Without that, the heap takes a quarter of the memory limit and at most 1 GiB.
  javaOptions: ""
  nodeSelector: {}
  tolerations: []
  affinity: {}
  resources:
    requests: {cpu: 100m, memory: 512Mi}
    limits: {memory: 4Gi}

rbac:
  create: true
  # The namespaces in which the collector may delete pods, to restart the GPU device plugin,
  # as in [gpu-operator]. Without one, that repair fails.
  devicePluginNamespaces: []

# The next two need the Prometheus Operator.
serviceMonitor:
  enabled: false
  labels: {}
  interval: 15s
  # Into how many scrapes the readings are split. 0 for one scrape of everything.
  shards: 0
  # Also scrape the GPUs' readings under dcgm-exporter's names.
  dcgm: false
  tlsConfig: {}
  # With protectMetrics: a Secret whose key token is a viewer token.
  tokenSecret: ""

prometheusRule:
  enabled: false
  labels: {}

# ConfigMaps for Grafana's sidecar.
dashboards:
  enabled: false
  labels:
    grafana_dashboard: "1"
