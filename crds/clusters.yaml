# Generated from packages/operator/src/resources by `npm run generate`. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: clusters.geminga.dev
spec:
  group: geminga.dev
  scope: Namespaced
  names:
    kind: Cluster
    plural: clusters
    singular: cluster
    shortNames:
      - gcluster
    categories:
      - geminga
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: Brokers
          type: integer
          jsonPath: .status.readyBrokers
        - name: Bookies
          type: integer
          jsonPath: .status.readyBookies
        - name: Address
          type: string
          jsonPath: .status.grpcAddress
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
                name:
                  description: The cluster's name within Geminga. By default, that of the resource.
                  type: string
                  maxLength: 255
                  pattern: ^[-=:.A-Za-z0-9_]+$
                etcd:
                  type: object
                  properties:
                    url:
                      type: string
                      maxLength: 2048
                      pattern: ^etcds?:\/\/[^\s@]+$
                      description: etcd://HOST:PORT[,HOST:PORT][/PREFIX], or etcds:// for TLS.
                    caSecret:
                      description: A Secret whose ca.crt signed etcd's certificate.
                      type: string
                      maxLength: 253
                      pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                    certificateSecret:
                      description: A Secret with the tls.crt and tls.key to show to etcd.
                      type: string
                      maxLength: 253
                      pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                    credentialsSecret:
                      description: A Secret with the username and password to sign in with.
                      type: string
                      maxLength: 253
                      pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                  required:
                    - url
                  description: Where the metadata is kept. That etcd must compact its history by itself.
                images:
                  type: object
                  properties:
                    broker:
                      type: string
                      maxLength: 1024
                      pattern: ^\S+$
                      description: The image of brokers.
                    bookie:
                      type: string
                      maxLength: 1024
                      pattern: ^\S+$
                      description: The image of bookies.
                    pullPolicy:
                      default: IfNotPresent
                      description: When they are pulled.
                      type: string
                      enum:
                        - Always
                        - IfNotPresent
                        - Never
                    pullSecrets:
                      description: The Secrets to pull them with.
                      type: array
                      items:
                        type: string
                        maxLength: 253
                        pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                  required:
                    - broker
                    - bookie
                  description: What the pools run. A change restarts one pod at a time, bookies first.
                operatorNamespace:
                  description: Only the operator in this Kubernetes namespace runs it, even if others watch this one.
                  type: string
                  maxLength: 253
                  pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                policies:
                  description: The policies of this cluster. Any other that is set on it is removed.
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
                externalService:
                  description: Adds the Service NAME-external, for Pulsar and gRPC clients that cannot reach pods. It has no
                    authentication.
                  type: object
                  properties:
                    type:
                      type: string
                      enum:
                        - LoadBalancer
                        - NodePort
                        - ClusterIP
                      description: The type of the Service.
                    annotations:
                      description: Its annotations.
                      type: object
                      additionalProperties:
                        type: string
                    loadBalancerSourceRanges:
                      description: The networks that may connect.
                      type: array
                      items:
                        type: string
                  required:
                    - type
              required:
                - etcd
                - images
              x-kubernetes-validations:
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
                readyBrokers:
                  description: The brokers that are ready, in all pools.
                  type: integer
                  minimum: 0
                  maximum: 2147483647
                readyBookies:
                  description: The bookies that are ready, in all pools.
                  type: integer
                  minimum: 0
                  maximum: 2147483647
                grpcAddress:
                  description: Where pods connect with gRPC.
                  type: string
                pulsarUrl:
                  description: Where pods connect with Pulsar's clients.
                  type: string
              required:
                - observedGeneration
          required:
            - spec
          description: "A Geminga cluster: what its BrokerPools and BookiePools share. Deleting it keeps the volumes."
          x-kubernetes-validations:
            - rule: self.metadata.name.matches('^[a-z]([-a-z0-9]{0,43}[a-z0-9])?$')
              message: the name must begin with a letter, and be at most 45 lower-case letters, digits and dashes
