{{/* The label geminga_cluster of all that is scraped. It keeps releases apart, and Apache Pulsar's series out. */}}
{{- define "geminga.scrapedAs" -}}
{{ .Release.Namespace }}/{{ include "geminga.name" . }}
{{- end -}}

{{/* Takes the root, a component and a name, and then a kind of the Prometheus operator's and the value that turns it off. */}}
{{- define "geminga.monitoringObject" -}}
{{- $root := index . 0 -}}
{{- $kind := index . 3 -}}
{{- $api := printf "monitoring.coreos.com/v1/%s" $kind -}}
{{- if not ($root.Capabilities.APIVersions.Has $api) -}}
{{- fail (printf "this Kubernetes has no %s CRD: install the Prometheus operator, or set monitoring.%s.enabled=false. With helm template, pass --api-versions %s" $kind (index . 4) $api) -}}
{{- end -}}
{{- $metadata := include "geminga.metadata" . | fromYaml -}}
{{- $_ := merge $metadata.labels $root.Values.monitoring.labels -}}
apiVersion: monitoring.coreos.com/v1
kind: {{ $kind }}
metadata: {{- toYaml $metadata | nindent 2 }}
{{- end -}}
