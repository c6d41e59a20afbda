{{/* The variables of one service. Takes a list: the root context, the service's name, its values. */}}
{{- define "freshet.environment" -}}
{{- $root := index . 0 -}}
{{- $service := index . 2 -}}
{{- $values := $root.Values -}}
{{- $name := include "freshet.name" $root -}}
{{- $freeBytes := sub (include "freshet.bytes" (list $service.disk.size 1000)) (include "freshet.bytes" (list $service.disk.cache 1024)) -}}
{{- if le $freeBytes 0 -}}
  {{- fail (printf "disk.cache (%s) must be less than disk.size (%s) for the %s service" $service.disk.cache $service.disk.size (index . 1)) -}}
{{- end -}}
{{- $plain := dict
  "QUARKUS_HTTP_HOST" "0.0.0.0"
  "QUARKUS_HTTP_PORT" "8080"
  "FRESHET_DATA" "/data"
  "FRESHET_CACHE_SIZE" $service.disk.cache
  "FRESHET_ENGINE_SPILL" (div $freeBytes 3)
  "FRESHET_STORE" $values.store
  "FRESHET_LANDING" $values.landing
  "FRESHET_S3_ENDPOINT" ($values.s3.endpoint | default (printf "http://%s-minio:9000" $name))
  "FRESHET_S3_REGION" $values.s3.region
  "FRESHET_S3_CREDENTIALS" $values.s3.credentials
  "FRESHET_KAFKA_PREFIX" $values.kafka.prefix
  "KAFKA_BOOTSTRAP_SERVERS" ($values.kafka.bootstrapServers | default (printf "%s-kafka:9092" $name))
  "KAFKA_SECURITY_PROTOCOL" $values.kafka.securityProtocol -}}
{{- if eq (index . 1) "query" -}}
  {{- with $values.postgres -}}
    {{- $_ := merge $plain (dict "FRESHET_POSTGRES_ENABLED" (toString .enabled) "FRESHET_POSTGRES_PORT" "5433" "FRESHET_POSTGRES_TLS_ENDS_UPSTREAM" (toString .tlsEndsUpstream)) -}}
    {{- if .tlsSecret -}}
      {{- $_ := merge $plain (dict "FRESHET_POSTGRES_TLS_CERTIFICATE" "/postgres-tls/tls.crt" "FRESHET_POSTGRES_TLS_KEY" "/postgres-tls/tls.key") -}}
    {{- end -}}
  {{- end -}}
  {{- range list "ingest" "scheduler" "propagator" "quality" -}}
    {{- $_ := set $plain (printf "FRESHET_FORWARD_%s" (upper .)) (printf "http://%s-%s:8080" $name .) -}}
  {{- end -}}
{{- end -}}
{{- with $values.kafka.replicationFactor -}}
  {{- $_ := set $plain "FRESHET_KAFKA_REPLICATION_FACTOR" . -}}
{{- end -}}
{{- with $values.auth.oidc -}}
  {{- if .issuer -}}
    {{- $_ := merge $plain (dict "FRESHET_OIDC_ISSUER" .issuer "FRESHET_OIDC_AUDIENCE" .audience "FRESHET_OIDC_ROLES_CLAIM" .rolesClaim "FRESHET_OIDC_ROLE_PREFIX" .rolePrefix) -}}
  {{- end -}}
{{- end -}}
{{- range list "admin" "feeder" "reader" }}
{{ include "freshet.secretVariable" (list (printf "FRESHET_TOKENS_%s" (upper .)) (include "freshet.tokenSecret" $root) .) }}
{{- end }}
{{- if eq $values.s3.credentials "keys" }}
{{ include "freshet.secretVariable" (list "AWS_ACCESS_KEY_ID" (include "freshet.s3Secret" $root) "access-key") }}
{{ include "freshet.secretVariable" (list "AWS_SECRET_ACCESS_KEY" (include "freshet.s3Secret" $root) "secret-key") }}
- name: AWS_SESSION_TOKEN
  valueFrom:
    secretKeyRef: {name: {{ include "freshet.s3Secret" $root | quote }}, key: session-token, optional: true}
{{- else if not $values.s3.endpoint }}
{{- fail (printf "s3.credentials: %s needs s3.endpoint, since the chart's own MinIO accepts only keys" $values.s3.credentials) }}
{{- end }}
{{- if hasPrefix "SASL" $values.kafka.securityProtocol }}
{{- $_ := set $plain "KAFKA_SASL_MECHANISM" $values.kafka.saslMechanism }}
{{ include "freshet.secretVariable" (list "KAFKA_SASL_JAAS_CONFIG" (required "kafka.secret must name the Secret that holds jaas-config" $values.kafka.secret) "jaas-config") }}
{{- end }}
{{- $_ := mergeOverwrite $plain $values.env $service.env }}
{{- range $variable, $from := $service.secretEnv }}
{{- $_ := unset $plain $variable }}
{{ include "freshet.secretVariable" (list $variable $from.secret $from.key) }}
{{- end }}
{{- with $values.truststoreSecret }}
{{ include "freshet.secretVariable" (list "TRUSTSTORE_PASSWORD" . "password") }}
{{- $trust := "-Djavax.net.ssl.trustStore=/truststore/truststore.p12 -Djavax.net.ssl.trustStorePassword=$(TRUSTSTORE_PASSWORD)" }}
{{- $_ := set $plain "JAVA_OPTS" (printf "%s %s" $trust (get $plain "JAVA_OPTS") | trim) }}
{{- end }}
{{- range $variable, $value := $plain }}
- name: {{ $variable }}
  value: {{ quote $value }}
{{- end }}
{{- end }}
