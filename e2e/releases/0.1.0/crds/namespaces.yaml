# Generated from packages/operator/src/resources by `npm run generate`. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: namespaces.geminga.dev
spec:
  group: geminga.dev
  scope: Namespaced
  names:
    kind: Namespace
    plural: namespaces
    singular: namespace
    shortNames:
      - gns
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
              type: object
              properties:
                cluster:
                  description: The Cluster, as NAME or KUBERNETES_NAMESPACE/NAME. By default the only one in this Kubernetes
                    namespace, or else the only one anywhere.
                  type: string
                  maxLength: 127
                  pattern: ^([a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?\/)?[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$
                tenant:
                  type: string
                  maxLength: 255
                  pattern: ^[.]*[-=:A-Za-z0-9_][-=:A-Za-z0-9_.]*$
                  description: The name of its tenant.
                name:
                  description: The namespace's name. By default, that of the resource.
                  type: string
                  maxLength: 255
                  pattern: ^[.]*[-=:A-Za-z0-9_][-=:A-Za-z0-9_.]*$
                bundles:
                  default: 16
                  description: The fewest bundles that its topics are spread over. Bundles are split, and never merged.
                  type: integer
                  minimum: 1
                  maximum: 4096
                policies:
                  description: The policies of this namespace, in which -1 is no limit. Any other that is set on it is removed.
                  type: object
                  properties:
                    persistence:
                      type: object
                      required:
                        - ensemble
                        - writeQuorum
                        - ackQuorum
                      properties:
                        ensemble:
                          type: integer
                          minimum: 1
                          maximum: 32
                          description: How many bookies a ledger is spread over
                        writeQuorum:
                          type: integer
                          minimum: 1
                          maximum: 32
                          description: How many of them are sent each entry
                        ackQuorum:
                          type: integer
                          minimum: 1
                          maximum: 32
                          description: How many of those must sync it before it is confirmed
                      description: How new messages and acknowledgements are replicated.
                      x-kubernetes-validations:
                        - rule: self.ackQuorum <= self.writeQuorum
                          message: ackQuorum cannot be above writeQuorum
                        - rule: self.writeQuorum <= self.ensemble
                          message: writeQuorum cannot be above ensemble
                    isolation:
                      type: object
                      required:
                        - brokerLabels
                      properties:
                        brokerLabels:
                          type: object
                          description: Only brokers that have all of these labels
                          maxProperties: 16
                          additionalProperties:
                            type: string
                            pattern: ^[A-Za-z0-9]([-A-Za-z0-9_./]{0,251}[A-Za-z0-9])?$
                      description: Which brokers may serve the topics.
                      x-kubernetes-validations:
                        - rule: self.brokerLabels.all(key, key.matches('^[A-Za-z0-9]([-A-Za-z0-9_./]{0,251}[A-Za-z0-9])?$'))
                          message: the name of a label is made of letters, digits and - _ . /
                    replication:
                      type: object
                      required:
                        - clusters
                      properties:
                        clusters:
                          type: array
                          description: This cluster and its peers, or none to stay local
                          maxItems: 16
                          items:
                            type: string
                            minLength: 1
                            maxLength: 255
                      description: Which clusters get the messages that are published here.
                      x-kubernetes-validations:
                        - rule: self.clusters.all(a, self.clusters.exists_one(b, a == b))
                          message: a cluster is named twice
                    retention:
                      type: object
                      required:
                        - timeSeconds
                        - sizeBytes
                      properties:
                        timeSeconds:
                          type: integer
                          minimum: -1
                          maximum: 9007199254740991
                          description: For how long
                        sizeBytes:
                          type: integer
                          minimum: -1
                          maximum: 9007199254740991
                          description: Up to what size
                      description: How much is kept after every subscription has acknowledged it.
                      x-kubernetes-validations:
                        - rule: (self.timeSeconds == 0) == (self.sizeBytes == 0)
                          message: "a time or a size of 0 keeps nothing, so both must be 0 or neither: -1 is no limit"
                    messageTtl:
                      type: object
                      required:
                        - seconds
                      properties:
                        seconds:
                          type: integer
                          minimum: -1
                          maximum: 9007199254740991
                          description: Counted from when it was stored or, if it is delayed, came due
                      description: When an unacknowledged message expires.
                    backlogQuota:
                      type: object
                      required:
                        - limitBytes
                        - action
                      properties:
                        limitBytes:
                          type: integer
                          minimum: -1
                          maximum: 9007199254740991
                          description: Unacknowledged bytes
                        action:
                          type: string
                          enum:
                            - producer_request_hold
                            - producer_exception
                            - consumer_backlog_eviction
                          description: What happens beyond the limit
                      description: How large the backlog of a subscription may be.
                    backlogAgeQuota:
                      type: object
                      required:
                        - limitSeconds
                        - action
                      properties:
                        limitSeconds:
                          type: integer
                          minimum: -1
                          maximum: 9007199254740991
                          description: The age of its oldest message
                        action:
                          type: string
                          enum:
                            - producer_request_hold
                            - producer_exception
                            - consumer_backlog_eviction
                          description: What happens beyond the limit
                      description: How old the backlog of a subscription may be.
                    deduplication:
                      type: boolean
                      description: Whether a message is stored once for each producer name and sequence id.
                    autoTopicCreation:
                      type: object
                      required:
                        - enabled
                        - partitions
                      properties:
                        enabled:
                          type: boolean
                          description: Whether it is created
                        partitions:
                          type: integer
                          minimum: 0
                          maximum: 10000
                          description: How many partitions it gets, or 0 for none
                      description: Whether a topic is created on first use.
                    autoSubscriptionCreation:
                      type: boolean
                      description: Whether a subscription is created by its first consumer.
                    inactiveTopics:
                      type: object
                      required:
                        - delete
                        - afterSeconds
                        - when
                      properties:
                        delete:
                          type: boolean
                          description: Whether it is deleted
                        afterSeconds:
                          type: integer
                          minimum: 1
                          maximum: 9007199254740991
                          description: After how long without a client
                        when:
                          type: string
                          enum:
                            - no_subscriptions
                            - subscriptions_caught_up
                          description: What else must hold
                      description: Whether a topic that nobody uses is deleted.
                    subscriptionExpiration:
                      type: object
                      required:
                        - seconds
                      properties:
                        seconds:
                          type: integer
                          minimum: -1
                          maximum: 9007199254740991
                          description: After how long without a consumer
                      description: When a subscription that nobody uses is deleted.
                    maxUnackedMessagesPerConsumer:
                      type: integer
                      minimum: -1
                      maximum: 9007199254740991
                      description: How many unacknowledged messages a Shared or Key_Shared consumer may hold.
                    maxUnackedMessagesPerSubscription:
                      type: integer
                      minimum: -1
                      maximum: 9007199254740991
                      description: How many unacknowledged messages a Shared or Key_Shared subscription may hold.
                    maxProducers:
                      type: integer
                      minimum: -1
                      maximum: 9007199254740991
                      description: How many producers may be connected.
                    maxConsumers:
                      type: integer
                      minimum: -1
                      maximum: 9007199254740991
                      description: How many consumers and readers may be connected.
                    maxConsumersPerSubscription:
                      type: integer
                      minimum: -1
                      maximum: 9007199254740991
                      description: How many consumers a subscription may have.
                    maxSubscriptions:
                      type: integer
                      minimum: -1
                      maximum: 9007199254740991
                      description: How many durable subscriptions there may be.
                    maxMessageSize:
                      type: object
                      required:
                        - bytes
                      properties:
                        bytes:
                          type: integer
                          minimum: -1
                          maximum: 5242880
                          description: With its metadata, as it is stored
                      description: How large a message or a batch may be, unless it is chunked.
                    publishRate:
                      type: object
                      required:
                        - messagesPerSecond
                        - bytesPerSecond
                      properties:
                        messagesPerSecond:
                          type: integer
                          minimum: -1
                          maximum: 9007199254740991
                          description: Messages a second
                        bytesPerSecond:
                          type: integer
                          minimum: -1
                          maximum: 9007199254740991
                          description: Bytes a second
                      description: How fast all producers together may publish.
                    dispatchRate:
                      type: object
                      required:
                        - messages
                        - bytes
                        - periodSeconds
                      properties:
                        messages:
                          type: integer
                          minimum: -1
                          maximum: 9007199254740991
                          description: Messages in a period
                        bytes:
                          type: integer
                          minimum: -1
                          maximum: 9007199254740991
                          description: Bytes in a period
                        periodSeconds:
                          type: integer
                          minimum: 1
                          maximum: 86400
                          description: The length of a period
                      description: How fast all subscriptions together are sent messages.
                    subscriptionDispatchRate:
                      type: object
                      required:
                        - messages
                        - bytes
                        - periodSeconds
                      properties:
                        messages:
                          type: integer
                          minimum: -1
                          maximum: 9007199254740991
                          description: Messages in a period
                        bytes:
                          type: integer
                          minimum: -1
                          maximum: 9007199254740991
                          description: Bytes in a period
                        periodSeconds:
                          type: integer
                          minimum: 1
                          maximum: 86400
                          description: The length of a period
                      description: How fast each subscription is sent messages.
                    subscribeRate:
                      type: object
                      required:
                        - subscribes
                        - periodSeconds
                      properties:
                        subscribes:
                          type: integer
                          minimum: -1
                          maximum: 9007199254740991
                          description: Times in a period
                        periodSeconds:
                          type: integer
                          minimum: 1
                          maximum: 86400
                          description: The length of a period
                      description: How often a consumer may subscribe under one name.
                    redeliveryCountOnDisconnect:
                      type: boolean
                      description: Whether a consumer that vanishes raises the redelivery count of all that it held.
                    compactionThreshold:
                      type: object
                      required:
                        - bytes
                      properties:
                        bytes:
                          type: integer
                          minimum: -1
                          maximum: 9007199254740991
                          description: Bytes published since the last compaction
                      description: When a topic is compacted unasked.
                    lakehouse:
                      type: object
                      required:
                        - format
                      properties:
                        format:
                          type: string
                          enum:
                            - none
                            - iceberg
                            - delta
                            - hudi
                          description: The table's format
                        location:
                          type: string
                          maxLength: 1024
                          description: The URL under which each topic gets a directory
                        catalog:
                          type: string
                          maxLength: 1024
                          description: The URL of an Iceberg REST catalog
                        commitIntervalMs:
                          type: integer
                          minimum: 100
                          maximum: 86400000
                          description: How long a message waits for its commit
                        commitBytes:
                          type: integer
                          minimum: 1024
                          maximum: 1073741824
                          description: How much is committed at once, without waiting
                        bookieSeconds:
                          type: integer
                          minimum: -1
                          maximum: 9007199254740991
                          description: For how long what is in the table also stays on the bookies
                        bookieBytes:
                          type: integer
                          minimum: -1
                          maximum: 9007199254740991
                          description: Up to what size it also stays on the bookies
                        retentionSeconds:
                          type: integer
                          minimum: -1
                          maximum: 9007199254740991
                          description: For how long the table keeps a message
                        retentionBytes:
                          type: integer
                          minimum: -1
                          maximum: 9007199254740991
                          description: Up to what size the table keeps messages
                        snapshotSeconds:
                          type: integer
                          minimum: 0
                          maximum: 86400
                          description: For how long a replaced version of the table can be read
                        upsert:
                          type: boolean
                          description: Whether a second table holds each key's latest message
                      description: The table that messages are offloaded to.
                      x-kubernetes-validations:
                        - rule: "!has(self.catalog) || self.catalog == '' || self.format == 'iceberg'"
                          message: only an iceberg table can be in a catalog
                    schemaCompatibilityStrategy:
                      type: string
                      enum:
                        - ALWAYS_COMPATIBLE
                        - ALWAYS_INCOMPATIBLE
                        - BACKWARD
                        - FORWARD
                        - FULL
                        - BACKWARD_TRANSITIVE
                        - FORWARD_TRANSITIVE
                        - FULL_TRANSITIVE
                      description: What a new version of a schema must be compatible with.
                    schemaValidationEnforced:
                      type: boolean
                      description: Whether a topic that has a schema refuses producers without one.
                    schemaAutoUpdate:
                      type: boolean
                      description: Whether producers and consumers may register versions of a schema.
                grants:
                  description: Who may use it. Any other grant on it is revoked.
                  maxItems: 1000
                  type: array
                  items:
                    type: object
                    properties:
                      serviceAccount:
                        description: A service account, as NAME in this Kubernetes namespace or KUBERNETES_NAMESPACE/NAME.
                        type: string
                        maxLength: 200
                        pattern: ^([a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?\/)?[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                      role:
                        description: A role that signs in another way.
                        type: string
                        maxLength: 255
                        pattern: ^([.][^\p{Cc}\p{Zl}\p{Zp}]*)?[^\p{Cc}\p{Zl}\p{Zp}\p{Zs}.]([^\p{Cc}\p{Zl}\p{Zp}]*[^\p{Cc}\p{Zl}\p{Zp}\p{Zs}])?$
                      actions:
                        minItems: 1
                        maxItems: 3
                        type: array
                        items:
                          type: string
                          enum:
                            - produce
                            - consume
                            - replicate
                        description: What it may do. A peer cluster needs replicate, on the Namespace.
                      subscriptions:
                        description: The only subscriptions that it may consume. By default, all.
                        minItems: 1
                        maxItems: 100
                        type: array
                        items:
                          type: string
                          maxLength: 255
                          pattern: ^[^\p{Cc}\p{Zl}\p{Zp}]*[^\p{Cc}\p{Zl}\p{Zp}\p{Zs}.][^\p{Cc}\p{Zl}\p{Zp}]*$
                    required:
                      - actions
                    x-kubernetes-validations:
                      - rule: has(self.role) != has(self.serviceAccount)
                        message: a grant has a serviceAccount or a role
                      - rule: "!has(self.subscriptions) || 'consume' in self.actions"
                        message: subscriptions go with the action consume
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
                deletionPolicy:
                  default: Retain
                  description: With Delete, deleting the resource deletes the namespace and every topic in it, once no Topic
                    declares one.
                  type: string
                  enum:
                    - Retain
                    - Delete
              required:
                - tenant
              x-kubernetes-validations:
                - rule: "!has(oldSelf.cluster) || (has(self.cluster) && self.cluster == oldSelf.cluster)"
                  message: cluster cannot be changed
                - rule: has(self.tenant) == has(oldSelf.tenant) && (!has(self.tenant) || self.tenant == oldSelf.tenant)
                  message: tenant cannot be changed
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
          required:
            - spec
          description: "A namespace of a Geminga tenant: topics that share policies. It is no Kubernetes namespace."
