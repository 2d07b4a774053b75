{{- if and .Values.cluster.enabled (not .Values.etcd.external) }}
{{- $name := printf "%s-etcd" (include "geminga.name" .) }}
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {{- include "geminga.metadata" (list . "etcd" $name) | nindent 2 }}
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {{- include "geminga.selector" (list . "etcd") | nindent 6 }}
{{- range until (int .Values.etcd.replicas) }}
{{- $member := printf "%s-%d" $name . }}
---
apiVersion: v1
kind: Service
metadata: {{- include "geminga.metadata" (list $ "etcd" $member) | nindent 2 }}
spec:
  {{- /* A member is ready only once it has found the others. */}}
  publishNotReadyAddresses: true
  selector:
    statefulset.kubernetes.io/pod-name: {{ $member }}
  ports:
    - { name: client, port: 2379 }
    - { name: peer, port: 2380 }
{{- end }}
{{- end }}
