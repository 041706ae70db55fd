{{- /* The rules that span several values, which the schema cannot state or cannot explain. */}}
{{- with .Values.store }}
  {{- if eq (empty .url) (empty .existingClaim) }}
    {{- fail "Cannot choose the store: set exactly one of store.url and store.existingClaim" }}
  {{- end }}
{{- end }}
{{- if lt (include "dvt.mebibytes" . | int) 1024 }}
  {{- fail (printf "Cannot run a worker with a memory.limit under 1Gi: %s" .Values.memory.limit) }}
{{- end }}
{{- $shares := add .Values.memory.heapPercent .Values.memory.duckdbPercent }}
{{- if gt $shares 80 }}
  {{- fail (printf "Cannot leave memory for dbt, memory.heapPercent and memory.duckdbPercent add up to over 80: %d" $shares) }}
{{- end }}
{{- with .Values.keda }}
  {{- if and .enabled (gt (int .minReplicas) (int .maxReplicas)) }}
    {{- fail (printf "Cannot scale, keda.minReplicas is above keda.maxReplicas: %d" (int .minReplicas)) }}
  {{- end }}
{{- end }}
{{- $own := list "DVT_JAVA_OPTIONS" "TEMPORAL_ADDRESS" "TEMPORAL_NAMESPACE" }}
{{- range .Values.env }}
  {{- if has .name $own }}
    {{- fail (printf "Cannot set a variable in env that comes from javaOptions or temporal: %s" .name) }}
  {{- end }}
{{- end }}
