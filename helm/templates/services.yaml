{{- range $component, $own := .Values.services }}
{{- $service := mergeOverwrite (deepCopy $.Values.defaults) (deepCopy $own) }}
{{- $this := list $ $component }}
{{- $postgres := and (eq $component "query") $.Values.postgres.enabled }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "freshet.metadata" $this | nindent 2 }}
spec:
  {{- if not $service.autoscaling.enabled }}
  replicas: {{ $service.replicas }}
  {{- end }}
  selector:
    matchLabels:
      {{- include "freshet.selector" $this | nindent 6 }}
  template:
    metadata:
      {{- include "freshet.labels" $this | nindent 6 }}
      annotations: {{ toJson $service.podAnnotations }}
    spec:
      {{- include "freshet.pod" $ | nindent 6 }}
      # Longer than the 10 s for requests and the 20 s for jobs that a service takes to drain.
      terminationGracePeriodSeconds: 45
      nodeSelector: {{ toJson $service.nodeSelector }}
      tolerations: {{ toJson $service.tolerations }}
      affinity: {{ toJson $service.affinity }}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              {{- include "freshet.selector" $this | nindent 14 }}
      containers:
        - name: freshet
          {{- include "freshet.image" $this | nindent 10 }}
          args: [service, {{ $component }}]
          env:
            {{- include "freshet.environment" (list $ $component $service) | trim | nindent 12 }}
          ports:
            - {name: http, containerPort: 8080}
            {{- if $postgres }}
            - {name: postgres, containerPort: 5433}
            {{- end }}
          # A service waits for an unreachable store before it listens.
          startupProbe:
            httpGet: {path: /q/health/live, port: http}
            periodSeconds: 2
            failureThreshold: 300
          livenessProbe:
            httpGet: {path: /q/health/live, port: http}
            timeoutSeconds: 10
            failureThreshold: 6
          readinessProbe:
            httpGet: {path: /q/health/ready, port: http}
            periodSeconds: 5
            timeoutSeconds: 5
          resources: {{ toJson $service.resources }}
          {{- include "freshet.containerSecurity" $ | nindent 10 }}
          volumeMounts:
            - {name: data, mountPath: /data}
            - {name: tmp, mountPath: /tmp}
            {{- if and $postgres $.Values.postgres.tlsSecret }}
            - {name: postgres-tls, mountPath: /postgres-tls, readOnly: true}
            {{- end }}
            {{- if $.Values.truststoreSecret }}
            - {name: truststore, mountPath: /truststore, readOnly: true}
            {{- end }}
      volumes:
        - name: data
          emptyDir: {sizeLimit: {{ $service.disk.size }}}
        - name: tmp
          emptyDir: {}
        {{- if and $postgres $.Values.postgres.tlsSecret }}
        - name: postgres-tls
          secret: {secretName: {{ quote $.Values.postgres.tlsSecret }}}
        {{- end }}
        {{- with $.Values.truststoreSecret }}
        - name: truststore
          secret: {secretName: {{ quote . }}}
        {{- end }}
---
apiVersion: v1
kind: Service
metadata:
  {{- include "freshet.metadata" $this | nindent 2 }}
spec:
  selector:
    {{- include "freshet.selector" $this | nindent 4 }}
  ports:
    - {name: http, port: 8080, targetPort: http}
  {{- if $postgres }}
    - {name: postgres, port: 5433, targetPort: postgres}
  # A cancel request is a new connection, and must reach the replica that runs the query.
  sessionAffinity: ClientIP
  {{- end }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  {{- include "freshet.metadata" $this | nindent 2 }}
spec:
  maxUnavailable: {{ $service.maxUnavailable }}
  selector:
    matchLabels:
      {{- include "freshet.selector" $this | nindent 6 }}
{{- with $service.autoscaling }}
{{- if .enabled }}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  {{- include "freshet.metadata" $this | nindent 2 }}
spec:
  scaleTargetRef:
    apiVersion: apps/v1
    kind: Deployment
    name: {{ include "freshet.name" $ }}-{{ $component }}
  minReplicas: {{ .minReplicas }}
  maxReplicas: {{ .maxReplicas }}
  metrics:
    {{- if .backlogSeconds }}
    - type: External
      external:
        metric: {name: freshet_scheduler_backlog_seconds}
        target: {type: AverageValue, averageValue: {{ quote .backlogSeconds }}}
    # Propagators that keep up have no backlog, so the first metric alone would remove them.
    - type: External
      external:
        metric: {name: freshet_scheduler_utilisation}
        target: {type: Value, value: {{ mul (.utilisationPercent | default 75) 10 }}m}
    {{- else }}
    - type: Resource
      resource:
        name: cpu
        target: {type: Utilization, averageUtilization: {{ .cpuPercent }}}
    {{- end }}
{{- end }}
{{- end }}
{{- end }}
