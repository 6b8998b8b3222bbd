{{- if .Values.node.enabled }}
apiVersion: apps/v1
kind: DaemonSet
{{ include "sketchdb.metadata" (list $ "node") }}
spec:
  updateStrategy:
    type: RollingUpdate
    # No surge: two agents on one node would share a name.
    rollingUpdate: {maxSurge: 0, maxUnavailable: 25%}
  {{- include "sketchdb.pod" (list $ "node") | nindent 2 }}
{{- end }}
