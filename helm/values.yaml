image:
  # Images are named PREFIX-ingest, PREFIX-query and so on. `./images PREFIX` builds them.
  prefix: freshet
  # Empty for the chart's appVersion.
  tag: ""
  pullPolicy: IfNotPresent
  pullSecrets: []

# Where tables are stored, and where files land. Both are on the one S3 server.
store: s3://freshet/warehouse
landing: s3://freshet/landing

s3:
  # Empty for a single MinIO that the chart runs, which is for trying Freshet and not for production.
  endpoint: ""
  region: us-east-1
  # How the services obtain credentials: keys, web-identity (EKS IRSA) or instance (EKS Pod Identity, EC2).
  credentials: keys
  # A Secret with the keys access-key, secret-key and optionally session-token. Required for an endpoint with keys.
  secret: ""

serviceAccount:
  # Such as eks.amazonaws.com/role-arn, for s3.credentials: web-identity.
  annotations: {}

kafka:
  # Empty for a single broker that the chart runs, which is for trying Freshet and not for production.
  bootstrapServers: ""
  securityProtocol: PLAINTEXT
  saslMechanism: SCRAM-SHA-512
  # A Secret with the key jaas-config. Required with SASL.
  secret: ""
  # Of the topics that Freshet creates; 0 for the broker's default.
  replicationFactor: 0
  # Of all topics and groups. Each warehouse on one Kafka cluster needs its own.
  prefix: freshet

# A Secret with the keys truststore.p12 and password, where S3, Kafka or the OIDC provider has a private
# certificate authority. It replaces the JVM's truststore.
truststoreSecret: ""

auth:
  # A Secret with the keys admin, feeder and reader, one token each. Empty to generate them once.
  secret: ""
  oidc:
    issuer: ""
    audience: freshet
    rolesClaim: roles
    rolePrefix: ""

# Table definitions by name, as YAML text, applied at each install and upgrade.
# For example: --set-file tables.polls=tables/polls.yaml
tables: {}

# Any other setting for all services, as environment variables, such as FRESHET_TIME_TRAVEL: 7d.
env: {}

# What every service has unless its entry under `services` says otherwise.
defaults:
  replicas: 1
  resources:
    requests: {cpu: 250m, memory: 1Gi}
    limits: {memory: 2Gi}
  # The volume holds the cache. A SQL engine may spill to a third of the rest; the remainder is for staged files.
  disk:
    size: 20Gi
    cache: 10G
  autoscaling:
    enabled: false
    minReplicas: 1
    maxReplicas: 10
    cpuPercent: 75
  maxUnavailable: 1
  env: {}
  # Variables from Secrets, such as FRESHET_LINEAGE_TOKEN: {secret: lineage, key: token}.
  secretEnv: {}
  podAnnotations: {}
  nodeSelector: {}
  tolerations: []
  affinity: {}

services:
  ingest: {}
  scheduler: {}
  propagator:
    autoscaling:
      # Target seconds of waiting work for each replica, and target percentage of busy tracks; the larger replica count wins.
      # An external metrics adapter must serve max(freshet_scheduler_backlog_seconds) and
      # max(freshet_scheduler_utilisation). With backlogSeconds: 0 it scales on CPU.
      backlogSeconds: 60
      utilisationPercent: 75
  quality: {}
  query: {}

ingress:
  enabled: false
  className: ""
  host: ""
  tlsSecret: ""
  # By default ingress-nginx limits a body to 1 MB, buffers streams and times out after 60 s. Freshet has its own limits.
  annotations:
    nginx.ingress.kubernetes.io/proxy-body-size: "0"
    nginx.ingress.kubernetes.io/proxy-request-buffering: "off"
    nginx.ingress.kubernetes.io/proxy-buffering: "off"
    nginx.ingress.kubernetes.io/proxy-read-timeout: "900"

# The PostgreSQL protocol, on port 5433 of the query Service. Without one of the two TLS values it accepts tokens only
# through `kubectl port-forward`.
postgres:
  enabled: true
  # A Secret of the type kubernetes.io/tls.
  tlsSecret: ""
  # Whether a proxy or service mesh terminates TLS.
  tlsEndsUpstream: false

networkPolicy:
  enabled: true
  # Peers that may call the query service; empty for any.
  clients: []
  # Peers that may read /q/metrics of every service, such as Prometheus.
  monitors: []

monitoring:
  # These two need the Prometheus Operator.
  serviceMonitor: false
  alertRules: false
  # A ConfigMap with the label that Grafana's sidecar loads dashboards by.
  dashboard: false
  labels: {}

trial:
  storageClass: ""
  kafka:
    image: apache/kafka:4.1.2
    size: 2Gi
    resources:
      requests: {cpu: 100m, memory: 768Mi}
      limits: {memory: 1Gi}
  minio:
    image: quay.io/minio/minio:RELEASE.2025-01-20T14-49-07Z
    size: 20Gi
    resources:
      requests: {cpu: 100m, memory: 512Mi}
      limits: {memory: 2Gi}
