{{- if not .Values.s3.endpoint }}
{{- $this := list . "minio" }}
apiVersion: v1
kind: Service
metadata:
  {{- include "freshet.metadata" $this | nindent 2 }}
spec:
  selector:
    {{- include "freshet.selector" $this | nindent 4 }}
  ports:
    - {name: s3, port: 9000}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  {{- include "freshet.metadata" $this | nindent 2 }}
spec:
  serviceName: {{ include "freshet.name" . }}-minio
  selector:
    matchLabels:
      {{- include "freshet.selector" $this | nindent 6 }}
  template:
    metadata:
      {{- include "freshet.labels" $this | nindent 6 }}
    spec:
      {{- include "freshet.pod" . | nindent 6 }}
      containers:
        - name: minio
          image: {{ quote .Values.trial.minio.image }}
          command: [minio]
          args: [server, /data/minio, --address, "0.0.0.0:9000", --certs-dir, /data/certs]
          env:
            {{- include "freshet.secretVariable" (list "MINIO_ROOT_USER" (include "freshet.s3Secret" .) "access-key") | nindent 12 }}
            {{- include "freshet.secretVariable" (list "MINIO_ROOT_PASSWORD" (include "freshet.s3Secret" .) "secret-key") | nindent 12 }}
            - {name: MINIO_BROWSER, value: "off"}
            - {name: MINIO_UPDATE, value: "off"}
          readinessProbe:
            httpGet: {path: /minio/health/ready, port: 9000}
          resources: {{ toJson .Values.trial.minio.resources }}
          {{- include "freshet.containerSecurity" . | nindent 10 }}
          volumeMounts:
            - {name: data, mountPath: /data}
  {{- include "freshet.trialVolume" (list . .Values.trial.minio.size) | nindent 2 }}
{{- end }}
