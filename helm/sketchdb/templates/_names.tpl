{{/* Leaves room for a role, and for the hash that a StatefulSet adds to its name. */}}
{{- define "sketchdb.name" -}}
{{- contains "sketchdb" .Release.Name | ternary .Release.Name (print .Release.Name "-sketchdb") | trunc 44 | trimSuffix "-" -}}
{{- end }}

{{- define "sketchdb.tokenSecret" -}}
{{- .Values.tokens.existingSecret | default (print (include "sketchdb.name" .) "-tokens") -}}
{{- end }}

{{- define "sketchdb.centralHost" -}}
{{ include "sketchdb.name" . }}-central.{{ .Release.Namespace }}.svc
{{- end }}

{{- define "sketchdb.centralScheme" -}}
{{ empty .Values.central.tlsSecret | ternary "http" "https" }}
{{- end }}

{{/* From here on, a template that takes a role is given (list $ ROLE). */}}

{{- define "sketchdb.selector" -}}
{{- $ := first . -}}
app.kubernetes.io/name: sketchdb
app.kubernetes.io/instance: {{ $.Release.Name | quote }}
app.kubernetes.io/component: {{ last . }}
{{- end }}

{{/* It ends inside `labels`, so that more can follow. */}}
{{- define "sketchdb.metadata" -}}
{{- $ := first . -}}
metadata:
  name: {{ include "sketchdb.name" $ }}-{{ last . }}
  namespace: {{ $.Release.Namespace | quote }}
  labels:
    {{- include "sketchdb.selector" . | nindent 4 }}
    app.kubernetes.io/version: {{ $.Chart.AppVersion | quote }}
    app.kubernetes.io/managed-by: {{ $.Release.Service }}
{{- end }}
