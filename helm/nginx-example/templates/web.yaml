{{- $files := (.Files.Glob "files/*").AsConfig }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}-web
data:
  {{- $files | nindent 2 }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Release.Name }}-web
spec:
  replicas: {{ .Values.replicas }}
  selector:
    matchLabels: {app: {{ .Release.Name }}-web}
  template:
    metadata:
      labels:
        app: {{ .Release.Name }}-web
        {{- include "sketchdb.sidecarLabels" .Subcharts.sketchdb | nindent 8 }}
      annotations:
        checksum/web: {{ sha256sum $files | quote }}
        {{- include "sketchdb.sidecarAnnotations" .Subcharts.sketchdb | nindent 8 }}
    spec:
      automountServiceAccountToken: false
      # The sidecar is stopped after nginx, so its time comes on top.
      terminationGracePeriodSeconds: {{ add 30 .Values.sketchdb.terminationGracePeriodSeconds }}
      imagePullSecrets: {{ toJson .Values.sketchdb.imagePullSecrets }}
      initContainers:
        {{- include "sketchdb.sidecar" .Subcharts.sketchdb | nindent 8 }}
      containers:
        - name: nginx
          image: {{ quote .Values.image }}
          command: [sh, /etc/web/start.sh, {{ quote .Values.rotateAtBytes }}]
          ports: [{name: http, containerPort: 8080}]
          readinessProbe:
            httpGet: {path: /healthz, port: http}
          resources:
            requests: {cpu: 50m, memory: 32Mi}
            limits: {cpu: "1", memory: 128Mi}
          securityContext:
            runAsNonRoot: true
            runAsUser: 101
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
            seccompProfile: {type: RuntimeDefault}
          volumeMounts:
            - {name: web, mountPath: /etc/web, readOnly: true}
            - {name: logs, mountPath: /var/log/web}
            - {name: run, mountPath: /var/run/web}
      volumes:
        - {name: web, configMap: {name: {{ .Release.Name }}-web}}
        - {name: logs, emptyDir: {}}
        - {name: run, emptyDir: {}}
        {{- include "sketchdb.sidecarVolumes" .Subcharts.sketchdb | nindent 8 }}
---
apiVersion: v1
kind: Service
metadata:
  name: {{ .Release.Name }}-web
spec:
  selector: {app: {{ .Release.Name }}-web}
  ports: [{name: http, port: 80, targetPort: http}]
