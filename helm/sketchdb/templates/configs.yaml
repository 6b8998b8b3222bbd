{{- range $role := list "central" "kafka" "node" "sidecar" }}
{{- if (get $.Values $role).enabled }}
---
apiVersion: v1
kind: ConfigMap
{{ include "sketchdb.metadata" (list $ $role) }}
data:
  agent.yaml: |
    {{- include "sketchdb.config" (list $ $role) | nindent 4 }}
{{- end }}
{{- end }}
