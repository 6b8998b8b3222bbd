{{/* What a role's containers have in common. */}}
{{- define "sketchdb.runtime" -}}
{{- $ := first . -}}
{{- $own := get $.Values (last .) -}}
image: "{{ $.Values.image.repository }}:{{ $.Values.image.tag | default $.Chart.AppVersion }}"
imagePullPolicy: {{ $.Values.image.pullPolicy }}
securityContext: {{ mergeOverwrite (deepCopy $.Values.securityContext) ($own.securityContext | default dict) | toJson }}
resources: {{ toJson $own.resources }}
terminationMessagePolicy: FallbackToLogsOnError
{{- end }}

{{- define "sketchdb.container" -}}
{{- $ := first . -}}
{{- $role := last . -}}
{{- $own := get $.Values $role -}}
{{- $central := eq $role "central" -}}
{{- $scheme := $central | ternary (include "sketchdb.centralScheme" $) "http" | upper -}}
- name: sketchdb
  {{- include "sketchdb.runtime" . | nindent 2 }}
  args: [agent, /etc/sketchdb/config/agent.yaml]
  env:
    - {name: POD_NAME, valueFrom: {fieldRef: {fieldPath: metadata.name}}}
    - {name: NODE_NAME, valueFrom: {fieldRef: {fieldPath: spec.nodeName}}}
    - {name: SQLITE_TMPDIR, value: /var/lib/sketchdb}
    {{- range $own.env }}
    - {{ toJson . }}
    {{- end }}
  ports:
    - {name: sketchdb, containerPort: {{ include "sketchdb.port" . }}}
  livenessProbe:
    httpGet: {path: /healthz, port: sketchdb, scheme: {{ $scheme }}}
    timeoutSeconds: 5
    failureThreshold: 6
  {{- if eq $role "sidecar" }}
  {{- /* No other probe: the web server must start and stay ready whatever becomes of its statistics. */}}
  restartPolicy: Always
  {{- else }}
  startupProbe:
    httpGet: {path: /healthz, port: sketchdb, scheme: {{ $scheme }}}
    periodSeconds: 2
    failureThreshold: 150
  {{- /* A centre with a full disk still answers queries, and only a batch shows it that there is room again. */}}
  readinessProbe:
    httpGet: {path: {{ $central | ternary "/healthz" "/readyz" }}, port: sketchdb, scheme: {{ $scheme }}}
    timeoutSeconds: 5
  {{- end }}
  volumeMounts:
    - {name: sketchdb-config, mountPath: /etc/sketchdb/config, readOnly: true}
    - {name: sketchdb-tokens, mountPath: /etc/sketchdb/tokens, readOnly: true}
    {{- if and $central $own.tlsSecret }}
    - {name: sketchdb-tls, mountPath: /etc/sketchdb/tls, readOnly: true}
    {{- else if and (not $central) $.Values.upstream.caSecret }}
    - {name: sketchdb-ca, mountPath: /etc/sketchdb/ca, readOnly: true}
    {{- end }}
    {{- if ne $role "kafka" }}
    - {name: sketchdb-data, mountPath: /var/lib/sketchdb}
    {{- end }}
    {{- range $i, $folder := $own.logFolders }}
    - {name: sketchdb-logs-{{ $i }}, mountPath: {{ quote $folder }}, readOnly: true}
    {{- end }}
    {{- with $own.logVolume }}
    - {name: {{ quote . }}, mountPath: {{ quote $own.logFolder }}, readOnly: true}
    {{- end }}
    {{- range $own.volumeMounts }}
    - {{ toJson . }}
    {{- end }}
{{- end }}

{{- define "sketchdb.volumes" -}}
{{- $ := first . -}}
{{- $role := last . -}}
{{- $own := get $.Values $role -}}
{{- $central := eq $role "central" -}}
- name: sketchdb-config
  configMap: {name: {{ include "sketchdb.name" $ }}-{{ $role }}}
- name: sketchdb-tokens
  secret:
    secretName: {{ include "sketchdb.tokenSecret" $ | quote }}
    items:
      - {key: ship, path: ship}
      {{- if $central }}
      - {key: read, path: read}
      {{- end }}
{{- if and $central $own.tlsSecret }}
- name: sketchdb-tls
  secret: {secretName: {{ quote $own.tlsSecret }}}
{{- else if and (not $central) $.Values.upstream.caSecret }}
- name: sketchdb-ca
  secret:
    secretName: {{ quote $.Values.upstream.caSecret }}
    items: [{key: ca.crt, path: ca.crt}]
{{- end }}
{{- if hasKey $own "stateVolume" }}
- {{ merge (dict "name" "sketchdb-data") ($own.stateVolume | default (dict "emptyDir" dict)) | toJson }}
{{- end }}
{{- range $i, $folder := $own.logFolders }}
- name: sketchdb-logs-{{ $i }}
  hostPath: {path: {{ quote $folder }}, type: Directory}
{{- end }}
{{- range $own.volumes }}
- {{ toJson . }}
{{- end }}
{{- end }}

{{/* The selector and the pod of a workload. It ends inside the pod's spec. */}}
{{- define "sketchdb.pod" -}}
{{- $ := first . -}}
{{- $own := get $.Values (last .) -}}
selector:
  matchLabels:
    {{- include "sketchdb.selector" . | nindent 4 }}
template:
  metadata:
    labels:
      {{- include "sketchdb.selector" . | nindent 6 }}
      {{- if ne (last .) "central" }}
      {{- include "sketchdb.agentLabels" $ | nindent 6 }}
      {{- end }}
      {{- with $own.podLabels }}
      {{- toYaml . | nindent 6 }}
      {{- end }}
    annotations:
      {{- include "sketchdb.checksum" . | nindent 6 }}
      {{- with $own.podAnnotations }}
      {{- toYaml . | nindent 6 }}
      {{- end }}
  spec:
    automountServiceAccountToken: false
    enableServiceLinks: false
    terminationGracePeriodSeconds: {{ $.Values.terminationGracePeriodSeconds }}
    imagePullSecrets: {{ toJson $.Values.imagePullSecrets }}
    securityContext: {{ $own.podSecurityContext | default dict | toJson }}
    {{- range $key, $value := pick $own "nodeSelector" "tolerations" "affinity" "priorityClassName" }}
    {{ $key }}: {{ toJson $value }}
    {{- end }}
    containers:
      {{- include "sketchdb.container" . | nindent 6 }}
    volumes:
      {{- include "sketchdb.volumes" . | nindent 6 }}
{{- end }}

{{/* A config is read only at the start, so a change has to replace the pods. */}}
{{- define "sketchdb.checksum" -}}
checksum/sketchdb: {{ include "sketchdb.config" . | sha256sum | quote }}
{{- end }}

{{/* By which the PodMonitor finds agents. */}}
{{- define "sketchdb.agentLabels" -}}
sketchdb-agent: {{ include "sketchdb.name" . | quote }}
{{- end }}
