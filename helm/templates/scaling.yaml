{{- if .Values.keda.enabled }}
{{- $temporal := .Values.temporal }}
{{- $authenticates := or $temporal.apiKeySecret $temporal.tls.clientSecret $temporal.tls.caSecret }}
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  {{- include "dvt.metadata" . | nindent 2 }}
spec:
  scaleTargetRef:
    name: {{ include "dvt.name" . }}
  minReplicaCount: {{ int .Values.keda.minReplicas }}
  maxReplicaCount: {{ int .Values.keda.maxReplicas }}
  advanced:
    horizontalPodAutoscalerConfig:
      behavior:
        scaleDown:
          stabilizationWindowSeconds: {{ int .Values.keda.scaleDownSeconds }}
          policies:
            - {type: Pods, value: 1, periodSeconds: {{ int .Values.keda.scaleDownSeconds }}}
  triggers:
    - type: temporal
      metadata:
        endpoint: {{ quote $temporal.address }}
        namespace: {{ quote $temporal.namespace }}
        taskQueue: {{ quote $temporal.taskQueue }}
        # Steps are activities, and they are what waits when workers are short.
        queueTypes: activity
        targetQueueSize: {{ int .Values.keda.targetQueueSize | quote }}
        {{- with $temporal.tls.serverName }}
        tlsServerName: {{ quote . }}
        {{- end }}
      {{- if $authenticates }}
      authenticationRef:
        name: {{ include "dvt.name" . }}
      {{- end }}
{{- if $authenticates }}
---
apiVersion: keda.sh/v1alpha1
kind: TriggerAuthentication
metadata:
  {{- include "dvt.metadata" . | nindent 2 }}
spec:
  secretTargetRef:
    {{- with $temporal.apiKeySecret }}
    - {parameter: apiKey, name: {{ quote . }}, key: api-key}
    {{- end }}
    {{- with $temporal.tls.clientSecret }}
    - {parameter: cert, name: {{ quote . }}, key: tls.crt}
    - {parameter: key, name: {{ quote . }}, key: tls.key}
    {{- end }}
    {{- with $temporal.tls.caSecret }}
    - {parameter: ca, name: {{ quote . }}, key: ca.crt}
    {{- end }}
{{- end }}
{{- end }}
