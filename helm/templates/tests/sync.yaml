# A sync goes through the front door, the scheduler, Kafka, ingest and the store.
apiVersion: v1
kind: Pod
metadata:
  name: {{ include "freshet.name" . }}-test
  {{- include "freshet.labels" (list . "client") | nindent 2 }}
  annotations:
    helm.sh/hook: test
    helm.sh/hook-delete-policy: before-hook-creation
spec:
  {{- include "freshet.pod" . | nindent 2 }}
  restartPolicy: Never
  containers:
    - {{- include "freshet.client" (list . "reader" (list "sync" "--timeout" "2m")) | nindent 6 }}
