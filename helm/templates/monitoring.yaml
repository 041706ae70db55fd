{{- if .Values.serviceMonitor.enabled }}
apiVersion: v1
kind: Service
metadata:
  {{- include "dvt.metadata" . | nindent 2 }}
spec:
  clusterIP: None
  selector:
    {{- include "dvt.selector" . | nindent 4 }}
  ports:
    - {name: http, port: 9464, targetPort: http}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: {{ include "dvt.name" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- merge (include "dvt.labels" . | fromYaml) (.Values.serviceMonitor.labels | default dict) | toYaml | nindent 4 }}
spec:
  selector:
    matchLabels:
      {{- include "dvt.selector" . | nindent 6 }}
  endpoints:
    - {port: http, path: /metrics, interval: {{ .Values.serviceMonitor.interval }}}
{{- end }}
