{{- if .Values.central.enabled }}
{{- $role := list $ "central" }}
{{- with .Values.central }}
apiVersion: apps/v1
kind: StatefulSet
{{ include "sketchdb.metadata" $role }}
spec:
  replicas: 1  # A file has one writer.
  serviceName: {{ include "sketchdb.name" $ }}-central
  # Under OrderedReady, a pod that a wrong config keeps from starting is not replaced by the right one.
  podManagementPolicy: Parallel
  volumeClaimTemplates:
    - metadata: {name: sketchdb-data}
      spec:
        accessModes: [ReadWriteOnce]
        resources: {requests: {storage: {{ quote .storage.size }}}}
        {{- with .storage.className }}
        storageClassName: {{ quote . }}
        {{- end }}
  {{- include "sketchdb.pod" $role | nindent 2 }}
      {{- with .alter }}
      initContainers:
        - name: alter
          {{- include "sketchdb.runtime" $role | nindent 10 }}
          # A change that was made at an earlier start is refused, which is no reason to stop. The
          # centre itself checks that the file keeps all that the schema asks for.
          command:
            - sh
            - -c
            - for change; do sketchdb alter /var/lib/sketchdb/central.sk "$change" || true; done
            - alter
          args: {{ toJson . }}
          volumeMounts: [{name: sketchdb-data, mountPath: /var/lib/sketchdb}]
      {{- end }}
---
apiVersion: v1
kind: Service
{{ include "sketchdb.metadata" $role }}
  annotations: {{ toJson .service.annotations }}
spec:
  type: {{ .service.type }}
  selector:
    {{- include "sketchdb.selector" $role | nindent 4 }}
  ports:
    - name: {{ include "sketchdb.centralScheme" $ }}
      port: {{ .service.port }}
      targetPort: sketchdb
{{- end }}
{{- end }}
