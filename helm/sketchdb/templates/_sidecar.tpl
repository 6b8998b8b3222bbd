{{/* For a chart that depends on this one. Give each .Subcharts.sketchdb, as ../nginx-example does. */}}

{{/* Goes under initContainers. */}}
{{- define "sketchdb.sidecar" -}}
{{- if not .Values.sidecar.enabled }}{{ fail "set sketchdb.sidecar.enabled, which makes the sidecar's config" }}{{ end -}}
{{ include "sketchdb.container" (list . "sidecar") }}
{{- end }}

{{- define "sketchdb.sidecarVolumes" -}}
{{ include "sketchdb.volumes" (list . "sidecar") }}
{{- end }}

{{- define "sketchdb.sidecarLabels" -}}
{{ include "sketchdb.agentLabels" . }}
{{- end }}

{{- define "sketchdb.sidecarAnnotations" -}}
{{ include "sketchdb.checksum" (list . "sidecar") }}
{{- end }}
