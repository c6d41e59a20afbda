{{/* Short enough that the longest suffix, and a StatefulSet's revision hash, still fit in a label. */}}
{{- define "freshet.name" -}}
{{- ternary .Release.Name (printf "%s-freshet" .Release.Name) (contains "freshet" .Release.Name) | trunc 40 | trimSuffix "-" -}}
{{- end }}

{{/* These take a list: the root context and a component's name. */}}
{{- define "freshet.selector" -}}
app.kubernetes.io/name: freshet
app.kubernetes.io/instance: {{ (first .).Release.Name | quote }}
app.kubernetes.io/component: {{ last . }}
{{- end }}

{{- define "freshet.metadata" -}}
{{- $root := first . -}}
name: {{ include "freshet.name" $root }}-{{ last . }}
{{ include "freshet.labels" . }}
{{- end }}

{{- define "freshet.labels" -}}
{{- $root := first . -}}
labels:
  {{- include "freshet.selector" . | nindent 2 }}
  app.kubernetes.io/version: {{ $root.Chart.AppVersion | quote }}
  app.kubernetes.io/managed-by: {{ $root.Release.Service }}
{{- end }}

{{- define "freshet.image" -}}
{{- $root := first . -}}
image: {{ printf "%s-%s:%s" $root.Values.image.prefix (last .) ($root.Values.image.tag | default $root.Chart.AppVersion) | quote }}
imagePullPolicy: {{ $root.Values.image.pullPolicy }}
{{- end }}

{{/* Service links are off because variables such as FRESHET_QUERY_PORT would be taken for settings. */}}
{{- define "freshet.pod" -}}
serviceAccountName: {{ include "freshet.name" . }}-account
automountServiceAccountToken: false
enableServiceLinks: false
securityContext:
  runAsNonRoot: true
  runAsUser: 1000
  runAsGroup: 1000
  fsGroup: 1000
  seccompProfile: {type: RuntimeDefault}
{{- with .Values.image.pullSecrets }}
imagePullSecrets:
  {{- range . }}
  - name: {{ quote . }}
  {{- end }}
{{- end }}
{{- end }}

{{- define "freshet.containerSecurity" -}}
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: {drop: [ALL]}
{{- end }}

{{/* A variable from a Secret. Takes a list: the variable, the Secret, the key. */}}
{{- define "freshet.secretVariable" -}}
- name: {{ index . 0 }}
  valueFrom:
    secretKeyRef: {name: {{ index . 1 | quote }}, key: {{ index . 2 }}}
{{- end }}

{{/* The bytes of a size such as 20Gi. Takes a list: the size, and the multiplier of a unit that has no "i". */}}
{{- define "freshet.bytes" -}}
{{- $size := first . -}}
{{- $base := ternary 1024 (last .) (hasSuffix "i" $size) -}}
{{- $unit := get (dict "M" (mul $base $base) "G" (mul $base $base $base) "T" (mul $base $base $base $base)) (regexFind "[MGT]" $size) -}}
{{- mul (regexFind "[0-9]+" $size | atoi) $unit -}}
{{- end }}

{{- define "freshet.tokenSecret" -}}
{{- .Values.auth.secret | default (printf "%s-tokens" (include "freshet.name" .)) -}}
{{- end }}

{{- define "freshet.s3Secret" -}}
{{- if .Values.s3.endpoint -}}
{{- required "s3.secret must name the Secret that holds access-key and secret-key for s3.endpoint" .Values.s3.secret -}}
{{- else -}}
{{- .Values.s3.secret | default (printf "%s-s3" (include "freshet.name" .)) -}}
{{- end -}}
{{- end }}

{{/* A container that runs a client command. Takes a list: the root context, the token's role, the arguments. */}}
{{- define "freshet.client" -}}
{{- $root := first . -}}
name: freshet
{{ include "freshet.image" (list $root "cli") }}
args: {{ last . | toJson }}
env:
  - name: FRESHET_URL
    value: http://{{ include "freshet.name" $root }}-query:8080
  {{- include "freshet.secretVariable" (list "FRESHET_TOKEN" (include "freshet.tokenSecret" $root) (index . 1)) | nindent 2 }}
resources:
  requests: {cpu: 100m, memory: 256Mi}
  limits: {memory: 512Mi}
{{ include "freshet.containerSecurity" $root }}
{{- end }}

{{/* Takes a list: the root context and a size. */}}
{{- define "freshet.trialVolume" -}}
volumeClaimTemplates:
  - metadata: {name: data}
    spec:
      accessModes: [ReadWriteOnce]
      {{- with (first .).Values.trial.storageClass }}
      storageClassName: {{ quote . }}
      {{- end }}
      resources:
        requests: {storage: {{ last . }}}
{{- end }}
