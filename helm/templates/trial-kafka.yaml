{{- if not .Values.kafka.bootstrapServers }}
{{- if ne .Values.kafka.securityProtocol "PLAINTEXT" }}
{{- fail "kafka.securityProtocol needs kafka.bootstrapServers: the chart's own broker speaks only PLAINTEXT" }}
{{- end }}
{{- $this := list . "kafka" }}
{{- $name := printf "%s-kafka" (include "freshet.name" .) }}
apiVersion: v1
kind: Service
metadata:
  {{- include "freshet.metadata" $this | nindent 2 }}
spec:
  selector:
    {{- include "freshet.selector" $this | nindent 4 }}
  ports:
    - {name: kafka, port: 9092}
---
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "freshet.metadata" $this | nindent 2 }}
data:
  server.properties: |
    node.id=1
    process.roles=broker,controller
    listeners=PLAINTEXT://0.0.0.0:9092,CONTROLLER://127.0.0.1:9093
    advertised.listeners=PLAINTEXT://{{ $name }}:9092
    controller.listener.names=CONTROLLER
    controller.quorum.voters=1@127.0.0.1:9093
    log.dirs=/data/kafka
    auto.create.topics.enable=false
    group.initial.rebalance.delay.ms=0
    offsets.topic.num.partitions=1
    offsets.topic.replication.factor=1
    transaction.state.log.replication.factor=1
    transaction.state.log.min.isr=1
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  {{- include "freshet.metadata" $this | nindent 2 }}
spec:
  serviceName: {{ $name }}
  selector:
    matchLabels:
      {{- include "freshet.selector" $this | nindent 6 }}
  template:
    metadata:
      {{- include "freshet.labels" $this | nindent 6 }}
    spec:
      {{- include "freshet.pod" . | nindent 6 }}
      {{- $id := printf "%s/%s" .Release.Namespace $name | sha256sum | trunc 21 | printf "%sA" }}
      {{- $steps := dict
        "format" (list "kafka.tools.StorageTool" "format" "--ignore-formatted" "--cluster-id" $id "--config" "/config/server.properties")
        "kafka" (list "kafka.Kafka" "/config/server.properties") }}
      {{- range $step, $arguments := $steps }}
      {{ ternary "containers" "initContainers" (eq $step "kafka") }}:
        - name: {{ $step }}
          image: {{ quote $.Values.trial.kafka.image }}
          command: [java, -Xmx512m, -Dlog4j2.level=INFO, -cp, /opt/kafka/libs/*]
          args: {{ toJson $arguments }}
          resources: {{ toJson $.Values.trial.kafka.resources }}
          {{- include "freshet.containerSecurity" $ | nindent 10 }}
          volumeMounts:
            - {name: data, mountPath: /data}
            - {name: config, mountPath: /config, readOnly: true}
            - {name: tmp, mountPath: /tmp}
          {{- if eq $step "kafka" }}
          readinessProbe:
            tcpSocket: {port: 9092}
          {{- end }}
      {{- end }}
      volumes:
        - name: config
          configMap: {name: {{ $name }}}
        - name: tmp
          emptyDir: {}
  {{- include "freshet.trialVolume" (list . .Values.trial.kafka.size) | nindent 2 }}
{{- end }}
