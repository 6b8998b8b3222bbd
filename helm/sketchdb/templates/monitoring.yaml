{{- define "sketchdb.monitoringMetadata" -}}
{{ include "sketchdb.metadata" . }}
    {{- with (first .).Values.monitoring.labels }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
{{- end }}

{{- /* The alerts and the dashboard look for this job. */}}
{{- $job := dict "action" "replace" "targetLabel" "job" "replacement" "sketchdb" | list | toJson }}

{{- if and .Values.monitoring.serviceMonitor .Values.central.enabled }}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
{{ include "sketchdb.monitoringMetadata" (list $ "central") }}
spec:
  selector:
    matchLabels:
      {{- include "sketchdb.selector" (list $ "central") | nindent 6 }}
  endpoints:
    - port: {{ include "sketchdb.centralScheme" . }}
      scheme: {{ include "sketchdb.centralScheme" . }}
      relabelings: {{ $job }}
      # Standing queries are served only with the token.
      authorization:
        credentials: {name: {{ include "sketchdb.tokenSecret" . | quote }}, key: read}
      {{- if .Values.central.tlsSecret }}
      tlsConfig:
        serverName: {{ include "sketchdb.centralHost" . }}
        {{- with .Values.upstream.caSecret }}
        ca: {secret: {name: {{ quote . }}, key: ca.crt}}
        {{- end }}
      {{- end }}
{{- end }}

{{- if and .Values.monitoring.serviceMonitor (or .Values.kafka.enabled .Values.node.enabled .Values.sidecar.enabled) }}
---
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
{{ include "sketchdb.monitoringMetadata" (list $ "agents") }}
spec:
  selector:
    matchLabels:
      {{- include "sketchdb.agentLabels" . | nindent 6 }}
  podMetricsEndpoints:
    - port: sketchdb
      relabelings: {{ $job }}
{{- end }}

{{- if .Values.monitoring.rules }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
{{ include "sketchdb.monitoringMetadata" (list $ "alerts") }}
spec:
  groups:
    {{- range list "files/rules.yaml" "files/fleet.yaml" }}
    {{- ($.Files.Get . | fromYaml).groups | toYaml | nindent 4 }}
    {{- end }}
{{- end }}

{{- if .Values.monitoring.dashboard }}
---
apiVersion: v1
kind: ConfigMap
{{ include "sketchdb.monitoringMetadata" (list $ "dashboard") }}
    grafana_dashboard: "1"
data:
  sketchdb.json: {{ .Files.Get "files/dashboard.json" | quote }}
{{- end }}
