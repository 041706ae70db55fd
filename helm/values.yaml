image:
  # Required: where you pushed the image that the Dockerfile builds.
  repository: ""
  # Default: the chart's appVersion.
  tag: ""
  pullPolicy: IfNotPresent
imagePullSecrets: []

temporal:
  # Required: host:port of the frontend.
  address: ""
  namespace: default
  taskQueue: dvt
  # A Secret with the key api-key.
  apiKeySecret: ""
  tls:
    # TLS is also on with an API key, or with any of the three settings below.
    enabled: false
    # For mTLS: a Secret with the keys tls.crt and tls.key, the latter in PKCS#8.
    clientSecret: ""
    # For a private authority: a Secret with the key ca.crt.
    caSecret: ""
    # The name in the server's certificate, if it is not the host in the address.
    serverName: ""

profiles:
  # Required: a Secret with the key profiles.yml. All its keys become files in /etc/dvt/profiles.
  existingSecret: ""

# Required: exactly one of the two.
store:
  # s3://, gs:// or az://bucket/prefix. Give the cloud's variables in env or envFrom.
  url: ""
  # A claim that every worker can mount for writing.
  existingClaim: ""

# Ignored with keda.enabled.
replicas: 2
# How many steps each worker runs at once.
slots: 8
# How long running steps get to finish when a pod is stopped. Its grace period is 20 s longer.
drainSeconds: 300

# Request and limit. Without a limit DuckDB would start a thread for each of the node's cores.
cpu: 2
memory:
  # Request and limit, in whole Mi or Gi, at least 1Gi.
  limit: 4Gi
  # Together at most 80. The rest is for dbt's processes and for rows on their way, which live outside the heap.
  heapPercent: 20
  duckdbPercent: 40
# Further options for the JVM, without spaces inside any of them.
javaOptions: []

# Mounted at /tmp. Holds DuckDB's spill, copies of projects, and files on their way to or from a bucket.
scratch:
  size: 20Gi
  # Gives each pod a volume of this class in place of the node's disk.
  storageClassName: ""

podDisruptionBudget:
  enabled: false
  maxUnavailable: 1

# Needs the Prometheus Operator.
serviceMonitor:
  enabled: false
  interval: 30s
  labels: {}

# Needs KEDA 2.17 or later.
keda:
  enabled: false
  minReplicas: 1
  maxReplicas: 8
  # Waiting steps for each worker.
  targetQueueSize: 5
  # KEDA sees waiting steps and not running ones, so it removes only one worker in each such period.
  scaleDownSeconds: 900

# These go into the pod as they are.
env: []
envFrom: []
volumes: []
volumeMounts: []
serviceAccountName: ""
podAnnotations: {}
podLabels: {}
podSecurityContext:
  runAsNonRoot: true
  runAsUser: 10001
  runAsGroup: 10001
  fsGroup: 10001
  fsGroupChangePolicy: OnRootMismatch
  seccompProfile:
    type: RuntimeDefault
nodeSelector: {}
affinity: {}
tolerations: []
topologySpreadConstraints: []
priorityClassName: ""
