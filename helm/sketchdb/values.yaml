# docs/kubernetes.md explains these. The keys inside `schema`, `config` and a source are those of
# the agent's own config, in docs/config.md.

image:
  repository: sketchdb  # Build it from the Dockerfile, and push it to your registry.
  tag: ""               # The chart's appVersion.
  pullPolicy: IfNotPresent
imagePullSecrets: []

# What to keep, and how lines are read. One that has `fields` is given as text, which keeps its order.
# schema: |
#   preset: nginx

tokens:
  # A Secret with the keys `ship` and `read`. Without one, the chart makes random tokens.
  existingSecret: ""

# Starts the name of every agent. Give each release that ships to one centre its own, and never
# change it: an agent under a new name counts its logs again.
namePrefix: ""

# Use "[::]" in a cluster that has only IPv6.
listenAddress: 0.0.0.0

# Where the agents ship to, if not to this release's centre.
upstream:
  url: ""
  caSecret: ""      # A Secret whose ca.crt signed the centre's certificate.
  plainHttp: false  # Lets the token travel to an http:// URL.

securityContext:
  runAsNonRoot: true
  runAsUser: 65532
  runAsGroup: 65532
  readOnlyRootFilesystem: true
  allowPrivilegeEscalation: false
  capabilities: {drop: [ALL]}
  seccompProfile: {type: RuntimeDefault}

# After SIGTERM an agent reads for up to 10 s. If the centre is away, it spends the rest on waiting.
terminationGracePeriodSeconds: 90

# The StatefulSet that holds the file, takes batches and answers queries.
central:
  enabled: true
  config: {}     # Such as `metrics` and `query_timeout`.
  alter: []      # Changes to make to the file before it is served: ["--add-sketch=bytes:stats"].
  tlsSecret: ""  # A Secret with tls.crt and tls.key, to serve HTTPS.
  service:
    type: ClusterIP
    port: 9465
    annotations: {}
  storage:
    size: 10Gi
    className: ""  # Block storage: SQLite cannot share a file over NFS.
  resources:
    requests: {cpu: 100m, memory: 256Mi}
    limits: {cpu: "2", memory: 2Gi}
  podSecurityContext: {fsGroup: 65532, fsGroupChangePolicy: OnRootMismatch}

# A Deployment whose pods form a Kafka consumer group.
kafka:
  enabled: false
  replicas: 2
  source:
    brokers: ""
    topics: []
    group: sketchdb
  config: {}
  resources:
    requests: {cpu: 100m, memory: 128Mi}
    limits: {cpu: "2", memory: 512Mi}

# A DaemonSet that follows containers' logs.
node:
  enabled: false
  # File sources, whose envelope is cri unless they say otherwise:
  #   - paths: ["/var/log/pods/ingress-nginx_*/controller/*.log*"]
  #     preset: ingress-nginx
  sources: []
  logFolders: [/var/log/pods]  # Mounted from the node, read-only.
  stateVolume: {}              # For the outbox. Empty means an emptyDir.
  config: {}
  resources:
    requests: {cpu: 20m, memory: 64Mi}
    limits: {cpu: "1", memory: 256Mi}
  # containerd lets root's group read the logs.
  podSecurityContext: {supplementalGroups: [0]}
  tolerations: [{operator: Exists}]

# The config behind the template sketchdb.sidecar, which ../nginx-example includes.
sidecar:
  enabled: false
  logVolume: logs  # The pod's volume that the web server logs to.
  logFolder: /var/log/web
  sources:
    - paths: [/var/log/web/access.log*]
  stateVolume: {}
  config: {}
  resources:
    requests: {cpu: 10m, memory: 32Mi}
    limits: {cpu: 500m, memory: 256Mi}

monitoring:
  labels: {}             # For the operator's selectors.
  serviceMonitor: false  # For the centre, with a PodMonitor for the agents.
  rules: false           # The alerts, as a PrometheusRule.
  dashboard: false       # Grafana's dashboard, as a ConfigMap.
