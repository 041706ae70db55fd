{{/* Helm keeps a release's name to 53 characters, so this is never too long. */}}
{{- define "dvt.name" -}}
{{ .Release.Name }}-worker
{{- end }}

{{- define "dvt.selector" -}}
app.kubernetes.io/name: {{ .Chart.Name }}
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "dvt.labels" -}}
{{ include "dvt.selector" . }}
app.kubernetes.io/component: worker
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end }}

{{- define "dvt.metadata" -}}
name: {{ include "dvt.name" . }}
namespace: {{ .Release.Namespace | quote }}
labels:
  {{- include "dvt.labels" . | nindent 2 }}
{{- end }}

{{/* The memory limit in MiB. */}}
{{- define "dvt.mebibytes" -}}
{{- $limit := .Values.memory.limit -}}
{{ mul (regexFind "^[0-9]+" $limit) (ternary 1024 1 (hasSuffix "Gi" $limit)) }}
{{- end }}
