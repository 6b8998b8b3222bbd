{{- if not .Values.tokens.existingSecret }}
{{- $earlier := (lookup "v1" "Secret" .Release.Namespace (include "sketchdb.tokenSecret" .)).data | default dict }}
apiVersion: v1
kind: Secret
{{ include "sketchdb.metadata" (list $ "tokens") }}
data:
  {{- range list "ship" "read" }}
  {{ . }}: {{ get $earlier . | default (randAlphaNum 43 | b64enc) | quote }}
  {{- end }}
{{- end }}
