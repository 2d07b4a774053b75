# Generated from packages/operator/src/resources by `npm run generate`. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: tenants.geminga.dev
spec:
  group: geminga.dev
  scope: Namespaced
  names:
    kind: Tenant
    plural: tenants
    singular: tenant
    shortNames:
      - gtenant
    categories:
      - geminga
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: Full name
          type: string
          jsonPath: .status.name
        - name: Cluster
          type: string
          jsonPath: .status.cluster
          priority: 1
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
              default: {}
              type: object
              properties:
                cluster:
                  description: The Cluster, in this Kubernetes namespace. By default the only one.
                  type: string
                  maxLength: 253
                  pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                name:
                  description: The tenant's name. By default, that of the resource.
                  type: string
                  maxLength: 255
                  pattern: ^[.]*[-=:A-Za-z0-9_][-=:A-Za-z0-9_.]*$
                kubernetesNamespaces:
                  description: The Kubernetes namespaces that may declare Namespaces and Topics in it, or * for all. The
                    Cluster's own always may.
                  type: array
                  items:
                    type: string
                    pattern: ^(\*|[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?)$
                allowPlacement:
                  description: Whether those Kubernetes namespaces may set an isolation policy or split bundles, as only
                    superusers may.
                  type: boolean
                adminRoles:
                  description: The roles that administer it.
                  maxItems: 100
                  type: array
                  items:
                    type: string
                    maxLength: 255
                    pattern: ^([.][^\p{Cc}\p{Zl}\p{Zp}]*)?[^\p{Cc}\p{Zl}\p{Zp}\p{Zs}.]([^\p{Cc}\p{Zl}\p{Zp}]*[^\p{Cc}\p{Zl}\p{Zp}\p{Zs}])?$
                adminServiceAccounts:
                  description: The service accounts that administer it, as NAME or KUBERNETES_NAMESPACE/NAME.
                  maxItems: 100
                  type: array
                  items:
                    type: string
                    maxLength: 200
                    pattern: ^([a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?\/)?[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                quota:
                  description: The limits for all its topics together. What is left out has no limit.
                  type: object
                  properties:
                    publishMessagesPerSecond:
                      type: integer
                      minimum: 1
                      maximum: 9007199254740991
                      description: Messages published a second. Beyond it, producers are slowed.
                    publishBytesPerSecond:
                      type: integer
                      minimum: 1
                      maximum: 9007199254740991
                      description: Bytes published a second. Beyond it, producers are slowed.
                    dispatchMessagesPerSecond:
                      type: integer
                      minimum: 1
                      maximum: 9007199254740991
                      description: Messages sent to consumers and readers a second.
                    dispatchBytesPerSecond:
                      type: integer
                      minimum: 1
                      maximum: 9007199254740991
                      description: Bytes sent to consumers and readers a second.
                    storageBytes:
                      type: integer
                      minimum: 0
                      maximum: 9007199254740991
                      description: Bytes on bookies, before replication. Beyond it, producers are refused.
                    topics:
                      type: integer
                      minimum: 0
                      maximum: 9007199254740991
                      description: Topics, of which each partition counts as one.
                    connections:
                      type: integer
                      minimum: 0
                      maximum: 9007199254740991
                      description: Producers, consumers and readers, once for each partition that they use.
                allowedClusters:
                  description: The clusters that it may use. By default, all.
                  type: array
                  items:
                    type: string
                    maxLength: 255
                    pattern: ^[.]*[-=:A-Za-z0-9_][-=:A-Za-z0-9_.]*$
                deletionPolicy:
                  default: Retain
                  description: With Delete, deleting the resource deletes the tenant, once that has no namespaces.
                  type: string
                  enum:
                    - Retain
                    - Delete
              x-kubernetes-validations:
                - rule: "!has(oldSelf.cluster) || (has(self.cluster) && self.cluster == oldSelf.cluster)"
                  message: cluster cannot be changed
                - rule: has(self.name) == has(oldSelf.name) && (!has(self.name) || self.name == oldSelf.name)
                  message: name cannot be changed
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
                name:
                  description: Its full name within Geminga.
                  type: string
                cluster:
                  description: The Cluster in which this resource holds that name, as KUBERNETES_NAMESPACE/NAME.
                  type: string
                deletionPolicy:
                  description: The deletion policy that is in force.
                  type: string
                  enum:
                    - Retain
                    - Delete
              required:
                - observedGeneration
          description: A tenant of a Geminga cluster. It belongs in the Kubernetes namespace of its Cluster.
