{{- if .Values.networkPolicy.enabled }}
{{- $release := dict "app.kubernetes.io/name" "freshet" "app.kubernetes.io/instance" .Release.Name }}
# The release's pods, the trial Kafka and MinIO too, answer each other and nobody else.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "freshet.metadata" (list . "internal") | nindent 2 }}
spec:
  podSelector:
    matchLabels: {{ toJson $release }}
  policyTypes: [Ingress]
  ingress:
    - from:
        - podSelector:
            matchLabels: {{ toJson $release }}
    {{- with .Values.networkPolicy.monitors }}
    - from: {{ toJson . }}
      ports: [{port: 8080}]
    {{- end }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "freshet.metadata" (list . "query") | nindent 2 }}
spec:
  podSelector:
    matchLabels:
      {{- include "freshet.selector" (list . "query") | nindent 6 }}
  policyTypes: [Ingress]
  ingress:
    - from: {{ toJson .Values.networkPolicy.clients }}
      ports: [{port: 8080}{{ if .Values.postgres.enabled }}, {port: 5433}{{ end }}]
{{- end }}
