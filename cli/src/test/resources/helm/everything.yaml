image: {tag: "1.10", pullPolicy: Always}
imagePullSecrets: [{name: pull}]
temporal:
  namespace: "123"
  taskQueue: "nightly: eu"
  apiKeySecret: temporal-key
  tls: {clientSecret: temporal-client, caSecret: temporal-ca, serverName: temporal.test}
store: {existingClaim: "", url: s3://lake/dvt runs}
drainSeconds: 3600
cpu: 1.5
memory: {limit: 10Gi, heapPercent: 10, duckdbPercent: 60}
javaOptions: [-Duser.timezone=UTC]
scratch: {size: 1Ti, storageClassName: fast}
podDisruptionBudget: {enabled: true, maxUnavailable: 25%}
serviceMonitor: {enabled: true, labels: {release: prometheus}}
keda: {enabled: true}
env: [{name: AWS_REGION, value: eu-west-1}]
envFrom: [{secretRef: {name: bucket}}]
volumes: [{name: exports, persistentVolumeClaim: {claimName: exports}}]
volumeMounts: [{name: exports, mountPath: /exports}]
serviceAccountName: default
podAnnotations: {owner: data}
podLabels: {team: data}
nodeSelector: {disk: ssd}
affinity:
  podAntiAffinity:
    preferredDuringSchedulingIgnoredDuringExecution:
      - weight: 1
        podAffinityTerm: {topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {team: data}}}
tolerations: [{key: batch, operator: Exists}]
topologySpreadConstraints:
  - maxSkew: 1
    topologyKey: topology.kubernetes.io/zone
    whenUnsatisfiable: ScheduleAnyway
    labelSelector: {matchLabels: {team: data}}
priorityClassName: batch
