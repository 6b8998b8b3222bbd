{{- define "sketchdb.port" -}}
{{ eq (last .) "central" | ternary 9465 9464 }}
{{- end }}

{{- define "sketchdb.httpSink" -}}
type: http
token_file: /etc/sketchdb/tokens/ship
{{- if .Values.upstream.caSecret }}
ca_file: /etc/sketchdb/ca/ca.crt
{{- end }}
{{- if .Values.upstream.url }}
{{- if and (hasPrefix "http://" .Values.upstream.url) (not .Values.upstream.plainHttp) }}
{{- fail "upstream.url would carry the token unencrypted; use https://, or set upstream.plainHttp" }}
{{- end }}
{{- if not .Values.tokens.existingSecret }}
{{- fail "upstream.url needs tokens.existingSecret, with that centre's token under the key `ship`" }}
{{- end }}
url: {{ .Values.upstream.url | quote }}
plain_http: {{ .Values.upstream.plainHttp }}
{{- else if .Values.central.enabled }}
url: {{ include "sketchdb.centralScheme" . }}://{{ include "sketchdb.centralHost" . }}:{{ .Values.central.service.port }}
plain_http: {{ empty .Values.central.tlsSecret }}
{{- else }}
{{- fail "the agents have nowhere to ship to; set upstream.url or central.enabled" }}
{{- end }}
{{- end }}

{{- define "sketchdb.config.central" -}}
sources: [{type: http, token_file: /etc/sketchdb/tokens/ship}]
sinks: [{type: file, path: /var/lib/sketchdb/central.sk}]
read_token_file: /etc/sketchdb/tokens/read
{{- if .Values.central.tlsSecret }}
tls: {cert_file: /etc/sketchdb/tls/tls.crt, key_file: /etc/sketchdb/tls/tls.key}
{{- end }}
{{- end }}

{{- define "sketchdb.config.kafka" -}}
name: "{{ .Values.namePrefix }}${POD_NAME}"
sources: [{{ merge (dict "type" "kafka") .Values.kafka.source | toJson }}]
{{- end }}

{{/* The outbox may go with the pod, so it waits out a centre's restart for as long as it can. */}}
{{- define "sketchdb.state" -}}
state_dir: /var/lib/sketchdb
drain_timeout: {{ sub .Values.terminationGracePeriodSeconds 15 }}s
{{- end }}

{{/* The name outlasts the pod, so its successor goes on from where the centre says. */}}
{{- define "sketchdb.config.node" -}}
name: "{{ .Values.namePrefix }}${NODE_NAME}"
{{ include "sketchdb.state" . }}
sources:
{{- range .Values.node.sources }}
  - {{ mergeOverwrite (dict "type" "file" "envelope" "cri") . | toJson }}
{{- end }}
{{- end }}

{{- define "sketchdb.config.sidecar" -}}
name: "{{ .Values.namePrefix }}{{ .Release.Namespace }}.${POD_NAME}"
{{ include "sketchdb.state" . }}
sources:
{{- range .Values.sidecar.sources }}
  - {{ mergeOverwrite (dict "type" "file") . | toJson }}
{{- end }}
{{- end }}

{{/* A role's agent.yaml. */}}
{{- define "sketchdb.config" -}}
{{- $ := first . -}}
{{- $role := last . -}}
{{- $own := get $.Values $role -}}
{{- $config := include (print "sketchdb.config." $role) $ | fromYaml -}}
{{- $schema := $.Values.schema | default "preset: nginx" -}}
{{- if not (kindIs "string" $schema) -}}
{{- if $schema.fields }}{{ fail "Helm sorts keys, and the order of fields and patterns matters; give the schema as text, after `schema: |`" }}{{ end -}}
{{- $schema = toYaml $schema -}}
{{- end -}}
{{- $_ := set $config "listen" (print $.Values.listenAddress ":" (include "sketchdb.port" .)) -}}
{{- if ne $role "central" -}}
{{- $sink := include "sketchdb.httpSink" $ | fromYaml -}}
{{- with $own.outboxLimit }}{{ $_ = set $sink "outbox_limit" . }}{{ end -}}
{{- $_ = set $config "sinks" (list $sink) -}}
{{- end -}}
{{- toYaml (mergeOverwrite $config $own.config) }}
schema:
  {{- trimSuffix "\n" $schema | nindent 2 -}}
{{- end }}
