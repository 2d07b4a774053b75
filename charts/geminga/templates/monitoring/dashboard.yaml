{{- if and (.Values.monitoring).enabled .Values.monitoring.dashboard.enabled .Values.cluster.enabled }}
{{- $values := .Values.monitoring.dashboard }}
{{- $cluster := include "geminga.scrapedAs" . }}
{{- /* Grafana refuses two dashboards with one uid or title, and its sidecar keeps one file of a name. */}}
{{- $uid := printf "geminga-%s" (sha256sum $cluster | trunc 12) }}
{{- $dashboard := .Files.Get "monitoring/dashboard.json" | fromJson }}
{{- $_ := mergeOverwrite $dashboard (dict "uid" $uid "title" (printf "Geminga (%s)" $cluster)) }}
{{- range $dashboard.templating.list }}
{{- if eq .name "cluster" }}
{{- $_ := set . "current" (dict "text" $cluster "value" $cluster) }}
{{- end }}
{{- end }}
{{- $name := printf "%s-dashboard" (include "geminga.name" .) }}
{{- $metadata := include "geminga.metadata" (list . "dashboard" $name) | fromYaml }}
{{- $_ := merge $metadata (pick $values "labels" "annotations") }}
{{- with $values.namespace }}
{{- $_ := mergeOverwrite $metadata (dict "namespace" . "name" (printf "%s.%s" $name $.Release.Namespace)) }}
{{- end }}
apiVersion: v1
kind: ConfigMap
metadata: {{- toYaml $metadata | nindent 2 }}
data:
  {{ $uid }}.json: {{ toJson $dashboard | toJson }}
{{- end }}
