apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "freshet.metadata" (list . "account") | nindent 2 }}
  annotations: {{ toJson .Values.serviceAccount.annotations }}
automountServiceAccountToken: false
{{- $generated := dict }}
{{- if not .Values.auth.secret }}
{{- $_ := set $generated "tokens" (list "admin" "feeder" "reader") }}
{{- end }}
{{- if not (or .Values.s3.endpoint .Values.s3.secret) }}
{{- $_ := set $generated "s3" (list "access-key" "secret-key") }}
{{- end }}
{{- range $component, $keys := $generated }}
{{- $existing := lookup "v1" "Secret" $.Release.Namespace (printf "%s-%s" (include "freshet.name" $) $component) }}
---
# Generated once: an upgrade, or an install after an uninstall, takes the values that are there.
apiVersion: v1
kind: Secret
metadata:
  {{- include "freshet.metadata" (list $ $component) | nindent 2 }}
  annotations:
    helm.sh/resource-policy: keep
data:
  {{- range $keys }}
  {{ . }}: {{ dig "data" . (randAlphaNum 40 | b64enc) $existing | quote }}
  {{- end }}
{{- end }}
