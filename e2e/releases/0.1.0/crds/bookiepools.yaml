# Generated from packages/operator/src/resources by `npm run generate`. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: bookiepools.geminga.dev
spec:
  group: geminga.dev
  scope: Namespaced
  names:
    kind: BookiePool
    plural: bookiepools
    singular: bookiepool
    shortNames:
      - gbookies
    categories:
      - geminga
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
        scale:
          specReplicasPath: .spec.replicas
          statusReplicasPath: .status.replicas
          labelSelectorPath: .status.selector
      additionalPrinterColumns:
        - name: Cluster
          type: string
          jsonPath: .spec.cluster
        - name: Desired
          type: integer
          jsonPath: .spec.replicas
        - name: Serving
          type: integer
          jsonPath: .status.readyReplicas
        - name: Up-to-date
          type: integer
          jsonPath: .status.updatedReplicas
        - name: Ready
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].status
        - name: Reason
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].reason
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
        - name: Message
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].message
          priority: 1
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              properties:
                cluster:
                  type: string
                  maxLength: 253
                  pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                  description: The Cluster, in this Kubernetes namespace.
                declaredReplicas:
                  description: Copied to replicas whenever it changes. Helm and GitOps set this one, so that they never undo a
                    scaling.
                  type: integer
                  minimum: 0
                  maximum: 1000
                image:
                  description: Replaces the Cluster's image for this pool.
                  type: string
                  maxLength: 1024
                  pattern: ^\S+$
                settings:
                  description: Settings of the server, by the names of its flags.
                  type: object
                  additionalProperties:
                    x-kubernetes-int-or-string: true
                  maxProperties: 64
                  x-kubernetes-validations:
                    - rule: self.all(key, key.matches('^[a-z-]+$'))
                      message: a setting is named as its flag is, without the leading dashes
                    - rule: self.all(key, !(key in
                        ["advertise","cluster","config","data-dir","journal-dir","label","zone","port","grpc-port","http-port","pulsar-port","pulsar-relay-port","lakehouse-location","catalog-credentials-file","allowed-location","peer-credentials-dir","superuser","anonymous-role","password-file"])
                        && !key.matches('^(metadata|tls-|token-|kubernetes-)'))
                      message: the operator sets metadata*, tls-*, token-*, kubernetes-*, advertise, cluster, config, data-dir,
                        journal-dir, label, zone, port, grpc-port, http-port, pulsar-port, pulsar-relay-port,
                        lakehouse-location, catalog-credentials-file, allowed-location, peer-credentials-dir,
                        superuser, anonymous-role, password-file
                resources:
                  default:
                    requests:
                      cpu: 100m
                      memory: 256Mi
                    limits:
                      memory: 1Gi
                  description: The CPU and memory of each pod.
                  type: object
                  properties:
                    requests:
                      description: What is set aside for it.
                      type: object
                      additionalProperties:
                        x-kubernetes-int-or-string: true
                    limits:
                      description: The most that it may use.
                      type: object
                      additionalProperties:
                        x-kubernetes-int-or-string: true
                zone:
                  description: Keeps the pods in this topology.kubernetes.io/zone. A ledger's replicas are spread over zones.
                  type: string
                  pattern: ^[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$
                pod:
                  description: What else each pod is given.
                  type: object
                  properties:
                    labels:
                      description: More labels.
                      type: object
                      additionalProperties:
                        type: string
                      x-kubernetes-validations:
                        - rule: '["app.kubernetes.io/name","app.kubernetes.io/component","app.kubernetes.io/managed-by","geminga.dev/cluster","geminga.dev/pool"].all(key,
                            !(key in self))'
                          message: the operator sets app.kubernetes.io/name, app.kubernetes.io/component, app.kubernetes.io/managed-by,
                            geminga.dev/cluster, geminga.dev/pool
                    annotations:
                      description: More annotations.
                      type: object
                      additionalProperties:
                        type: string
                    env:
                      description: More environment variables.
                      type: array
                      items:
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                    nodeSelector:
                      description: The labels that its node must have.
                      type: object
                      additionalProperties:
                        type: string
                    tolerations:
                      description: The taints that it tolerates.
                      type: array
                      items:
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                    affinity:
                      description: Replaces the preference for a node of its own.
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    topologySpreadConstraints:
                      description: Replaces the spread over zones and nodes.
                      type: array
                      items:
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                    priorityClassName:
                      description: Its priority class.
                      type: string
                      maxLength: 253
                      pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                    securityContext:
                      description: Replaces the user, group and fsGroup of 1000. An empty one leaves them to the platform.
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                replicas:
                  default: 3
                  description: How many bookies there are. One is drained before it is removed.
                  type: integer
                  minimum: 0
                  maximum: 1000
                storage:
                  description: The two volumes of each bookie.
                  default: {}
                  type: object
                  properties:
                    journal:
                      description: Takes every write, so it should be fast.
                      default: {}
                      type: object
                      properties:
                        size:
                          default: 10Gi
                          type: string
                          maxLength: 16
                          pattern: ^[1-9][0-9]*(Gi?|Ti?)$
                          description: The least that it holds, in whole G, Gi, T or Ti.
                        storageClassName:
                          description: Its storage class. By default, the cluster's default.
                          type: string
                          maxLength: 253
                          pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                      x-kubernetes-validations:
                        - rule: has(self.size) == has(oldSelf.size) && (!has(self.size) || self.size == oldSelf.size)
                          message: size cannot be changed
                        - rule: has(self.storageClassName) == has(oldSelf.storageClassName) && (!has(self.storageClassName) ||
                            self.storageClassName == oldSelf.storageClassName)
                          message: storageClassName cannot be changed
                    data:
                      description: Holds what is kept for long. It can grow, if its storage class allows that.
                      default: {}
                      type: object
                      properties:
                        size:
                          default: 50Gi
                          type: string
                          maxLength: 16
                          pattern: ^[1-9][0-9]*(Gi?|Ti?)$
                          description: The least that it holds, in whole G, Gi, T or Ti.
                        storageClassName:
                          description: Its storage class. By default, the cluster's default.
                          type: string
                          maxLength: 253
                          pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                      x-kubernetes-validations:
                        - rule: has(self.storageClassName) == has(oldSelf.storageClassName) && (!has(self.storageClassName) ||
                            self.storageClassName == oldSelf.storageClassName)
                          message: storageClassName cannot be changed
                autoscaling:
                  description: Has the operator set replicas. Do not combine it with a HorizontalPodAutoscaler.
                  type: object
                  properties:
                    minReplicas:
                      type: integer
                      minimum: 1
                      maximum: 1000
                      description: The fewest pods.
                    maxReplicas:
                      type: integer
                      minimum: 1
                      maximum: 1000
                      description: The most pods.
                    settlingSeconds:
                      default: 300
                      description: How long the need for more pods, or for fewer, must last before the pool is scaled.
                      type: integer
                      minimum: 0
                      maximum: 2147483647
                    targetDiskPercent:
                      default: 70
                      description: How full a bookie should get.
                      type: integer
                      minimum: 1
                      maximum: 95
                  required:
                    - minReplicas
                    - maxReplicas
                  x-kubernetes-validations:
                    - rule: self.minReplicas <= self.maxReplicas
                      message: minReplicas cannot be above maxReplicas
              required:
                - cluster
              x-kubernetes-validations:
                - rule: "!(has(self.zone) && has(self.pod) && has(self.pod.nodeSelector) && 'topology.kubernetes.io/zone' in
                    self.pod.nodeSelector)"
                  message: zone sets topology.kubernetes.io/zone, so pod.nodeSelector cannot
                - rule: has(self.cluster) == has(oldSelf.cluster) && (!has(self.cluster) || self.cluster == oldSelf.cluster)
                  message: cluster cannot be changed
                - rule: has(self.zone) == has(oldSelf.zone) && (!has(self.zone) || self.zone == oldSelf.zone)
                  message: zone cannot be changed
              description: What is wanted.
            status:
              description: What the operator has found.
              default:
                observedGeneration: 0
              type: object
              properties:
                observedGeneration:
                  type: integer
                  description: The generation that the operator last acted on.
                conditions:
                  description: How things stand.
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys:
                    - type
                  type: array
                  items:
                    type: object
                    properties:
                      type:
                        type: string
                        description: Ready, Stalled while the spec cannot be met, or for a Cluster, Available.
                      status:
                        type: string
                        enum:
                          - "True"
                          - "False"
                        description: Whether it holds.
                      reason:
                        type: string
                        description: Why, in one word.
                      message:
                        type: string
                        description: Why, in a sentence.
                      observedGeneration:
                        type: integer
                        description: The generation that it is about.
                      lastTransitionTime:
                        type: string
                        format: date-time
                        description: When its status last changed.
                    required:
                      - type
                      - status
                      - reason
                      - message
                      - observedGeneration
                      - lastTransitionTime
                replicas:
                  description: The pods that exist.
                  type: integer
                  minimum: 0
                  maximum: 2147483647
                readyReplicas:
                  description: The pods that are ready.
                  type: integer
                  minimum: 0
                  maximum: 2147483647
                updatedReplicas:
                  description: The pods that run the current spec.
                  type: integer
                  minimum: 0
                  maximum: 2147483647
                selector:
                  description: Selects the pods, for a HorizontalPodAutoscaler.
                  type: string
              required:
                - observedGeneration
          required:
            - spec
          description: Bookies of a Cluster that are alike. Deleting the pool drains them, as scaling it to 0 does.
          x-kubernetes-validations:
            - rule: self.metadata.name.matches('^[a-z]([-a-z0-9]{0,43}[a-z0-9])?$')
              message: the name must begin with a letter, and be at most 45 lower-case letters, digits and dashes
