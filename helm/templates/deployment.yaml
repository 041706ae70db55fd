{{- $temporal := .Values.temporal }}
{{- $tls := $temporal.tls }}
{{- $mebibytes := include "dvt.mebibytes" . }}
{{- $heap := div (mul $mebibytes .Values.memory.heapPercent) 100 }}
{{- $duckdb := div (mul $mebibytes .Values.memory.duckdbPercent) 100 -}}
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "dvt.metadata" . | nindent 2 }}
spec:
  {{- if not .Values.keda.enabled }}
  replicas: {{ int .Values.replicas }}
  {{- end }}
  selector:
    matchLabels:
      {{- include "dvt.selector" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- merge (include "dvt.labels" . | fromYaml) (.Values.podLabels | default dict) | toYaml | nindent 8 }}
      {{- with .Values.podAnnotations }}
      annotations:
        {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      # After draining, the worker takes up to 10 s to cancel queries and remove staging, and then has to close.
      terminationGracePeriodSeconds: {{ add .Values.drainSeconds 20 }}
      automountServiceAccountToken: false
      # A Service's name could otherwise become one of the DVT_* or TEMPORAL_* variables.
      enableServiceLinks: false
      {{- with .Values.podSecurityContext }}
      securityContext:
        {{- toYaml . | nindent 8 }}
      {{- end }}
      {{- range $key := list "serviceAccountName" "imagePullSecrets" "nodeSelector" "affinity" "tolerations" "topologySpreadConstraints" "priorityClassName" }}
      {{- with get $.Values $key }}
      {{- dict $key . | toYaml | nindent 6 }}
      {{- end }}
      {{- end }}
      containers:
        - name: worker
          image: {{ printf "%s:%s" .Values.image.repository (.Values.image.tag | default .Chart.AppVersion) | quote }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          args:
            - worker
            - {{ print "--task-queue=" $temporal.taskQueue | quote }}
            - {{ print "--store=" (.Values.store.url | default "/var/lib/dvt/store") | quote }}
            - --profiles-dir=/etc/dvt/profiles
            - --scratch-dir=/tmp/dvt
            - --slots={{ int .Values.slots }}
            - --memory-limit={{ $duckdb }}MiB
            - --drain-seconds={{ int .Values.drainSeconds }}
            - --http-host=0.0.0.0
            - --http-port=9464
          env:
            - name: DVT_JAVA_OPTIONS
              value: {{ prepend (.Values.javaOptions | default list) (printf "-Xmx%dm" $heap) | join " " | quote }}
            - name: TEMPORAL_ADDRESS
              value: {{ $temporal.address | quote }}
            - name: TEMPORAL_NAMESPACE
              value: {{ $temporal.namespace | quote }}
            {{- with $temporal.apiKeySecret }}
            - name: TEMPORAL_API_KEY
              valueFrom:
                secretKeyRef: {name: {{ quote . }}, key: api-key}
            {{- end }}
            {{- if or $tls.enabled $tls.clientSecret $tls.caSecret $tls.serverName $temporal.apiKeySecret }}
            - name: TEMPORAL_TLS
              value: "true"
            {{- end }}
            {{- if $tls.clientSecret }}
            - name: TEMPORAL_TLS_CLIENT_CERT_PATH
              value: /etc/dvt/temporal-client/tls.crt
            - name: TEMPORAL_TLS_CLIENT_KEY_PATH
              value: /etc/dvt/temporal-client/tls.key
            {{- end }}
            {{- if $tls.caSecret }}
            - name: TEMPORAL_TLS_SERVER_CA_CERT_PATH
              value: /etc/dvt/temporal-ca/ca.crt
            {{- end }}
            {{- with $tls.serverName }}
            - name: TEMPORAL_TLS_SERVER_NAME
              value: {{ quote . }}
            {{- end }}
            {{- with .Values.env }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
          {{- with .Values.envFrom }}
          envFrom:
            {{- toYaml . | nindent 12 }}
          {{- end }}
          ports:
            - {name: http, containerPort: 9464}
          # /healthz does not depend on Temporal, so an outage there restarts no worker.
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 2
            timeoutSeconds: 2
            failureThreshold: 60
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 15
            timeoutSeconds: 10
            failureThreshold: 4
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 5
            timeoutSeconds: 5
          resources:
            requests:
              cpu: {{ quote .Values.cpu }}
              memory: {{ .Values.memory.limit }}
              {{- if not .Values.scratch.storageClassName }}
              ephemeral-storage: {{ .Values.scratch.size }}
              {{- end }}
            limits:
              cpu: {{ quote .Values.cpu }}
              memory: {{ .Values.memory.limit }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - {name: scratch, mountPath: /tmp}
            - {name: profiles, mountPath: /etc/dvt/profiles, readOnly: true}
            {{- if .Values.store.existingClaim }}
            - {name: store, mountPath: /var/lib/dvt/store}
            {{- end }}
            {{- if $tls.clientSecret }}
            - {name: temporal-client, mountPath: /etc/dvt/temporal-client, readOnly: true}
            {{- end }}
            {{- if $tls.caSecret }}
            - {name: temporal-ca, mountPath: /etc/dvt/temporal-ca, readOnly: true}
            {{- end }}
            {{- with .Values.volumeMounts }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
      volumes:
        - name: scratch
          {{- if .Values.scratch.storageClassName }}
          ephemeral:
            volumeClaimTemplate:
              spec:
                accessModes: [ReadWriteOnce]
                storageClassName: {{ quote .Values.scratch.storageClassName }}
                resources:
                  requests: {storage: {{ .Values.scratch.size }}}
          {{- else }}
          emptyDir: {sizeLimit: {{ .Values.scratch.size }}}
          {{- end }}
        # The mode is 0440: libpq refuses a key file that everyone can read.
        - name: profiles
          secret: {secretName: {{ quote .Values.profiles.existingSecret }}, defaultMode: 288}
        {{- with .Values.store.existingClaim }}
        - name: store
          persistentVolumeClaim: {claimName: {{ quote . }}}
        {{- end }}
        {{- with $tls.clientSecret }}
        - name: temporal-client
          secret: {secretName: {{ quote . }}, defaultMode: 288}
        {{- end }}
        {{- with $tls.caSecret }}
        - name: temporal-ca
          secret:
            secretName: {{ quote . }}
            # An authority's Secret may also hold its private key.
            items:
              - {key: ca.crt, path: ca.crt}
        {{- end }}
        {{- with .Values.volumes }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
