{{- if .Values.kafka.enabled }}
apiVersion: apps/v1
kind: Deployment
{{ include "sketchdb.metadata" (list $ "kafka") }}
spec:
  replicas: {{ .Values.kafka.replicas }}
  {{- include "sketchdb.pod" (list $ "kafka") | nindent 2 }}
{{- end }}
