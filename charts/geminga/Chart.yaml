apiVersion: v2
name: geminga
description: A messaging system with Apache Pulsar's architecture, for gRPC and Pulsar clients
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: '>=1.30.0-0'
keywords: [messaging, pulsar, grpc]
