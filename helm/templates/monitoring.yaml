{{- $name := include "freshet.name" . }}
{{- if .Values.monitoring.serviceMonitor }}
{{- if and .Values.networkPolicy.enabled (not .Values.networkPolicy.monitors) }}
{{- fail "networkPolicy.monitors must let Prometheus in when monitoring.serviceMonitor is on" }}
{{- end }}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  {{- include "freshet.metadata" (list . "metrics") | nindent 2 }}
    {{- with .Values.monitoring.labels }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: freshet
      app.kubernetes.io/instance: {{ quote .Release.Name }}
  endpoints:
    - port: http
      path: /q/metrics
      authorization:
        credentials: {name: {{ include "freshet.tokenSecret" . | quote }}, key: reader}
{{- end }}
{{- if .Values.monitoring.alertRules }}
{{- $ours := printf "namespace=%q, service=~\"%s-.*\"" .Release.Namespace $name }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  {{- include "freshet.metadata" (list . "alerts") | nindent 2 }}
    {{- with .Values.monitoring.labels }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
spec:
  groups:
    - name: freshet
      rules:
        - alert: FreshetAlert
          expr: max by (kind, table) (freshet_alerts{ {{- $ours -}} }) > 0
          for: 2m
          labels: {severity: warning}
          annotations:
            summary: {{ `"Freshet reports {{ $labels.kind }} {{ $labels.table }}; system.alerts has the cause."` }}
        - alert: FreshetHasNoScheduler
          expr: absent(freshet_scheduler_leader{ {{- $ours -}} } == 1)
          for: 2m
          labels: {severity: critical}
          annotations:
            summary: No scheduler leads, so no derived table is updated.
        - alert: FreshetHasNoPropagator
          expr: max(freshet_scheduler_tracks{ {{- $ours -}} }) == 0
          for: 2m
          labels: {severity: critical}
          annotations:
            summary: No propagator reports, so no derived table is updated.
        - alert: FreshetReplicaDown
          expr: up{ {{- $ours -}} } == 0
          for: 5m
          labels: {severity: warning}
          annotations:
            summary: {{ `"{{ $labels.pod }} does not respond."` }}
{{- end }}
{{- if .Values.monitoring.dashboard }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "freshet.metadata" (list . "dashboard") | nindent 2 }}
    grafana_dashboard: "1"
data:
  freshet.json: {{ .Files.Get "dashboards/freshet.json" | quote }}
{{- end }}
