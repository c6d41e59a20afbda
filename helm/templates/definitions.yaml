{{- if .Values.tables }}
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "freshet.metadata" (list . "tables") | nindent 2 }}
data:
  {{- range $table, $yaml := .Values.tables }}
  {{ $table }}.yaml: {{ toJson $yaml }}
  {{- end }}
---
# It retries until the services are up. A Job cannot be changed, so each revision has its own.
apiVersion: batch/v1
kind: Job
metadata:
  name: {{ include "freshet.name" . }}-apply-{{ .Release.Revision }}
  {{- include "freshet.labels" (list . "client") | nindent 2 }}
spec:
  backoffLimit: 8
  template:
    metadata:
      {{- include "freshet.labels" (list . "client") | nindent 6 }}
    spec:
      {{- include "freshet.pod" . | nindent 6 }}
      restartPolicy: Never
      containers:
        - {{- include "freshet.client" (list . "admin" (list "apply" "/warehouse")) | nindent 10 }}
          volumeMounts:
            - {name: tables, mountPath: /warehouse/tables, readOnly: true}
      volumes:
        - name: tables
          configMap:
            name: {{ include "freshet.name" . }}-tables
{{- end }}
