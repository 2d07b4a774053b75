import { describeProtoFile, MESSAGING_PROTO_PATH, MESSAGING_SERVICE_NAME } from '@geminga/protocol/grpc';
import type { Server } from '@grpc/grpc-js';
import { ReflectionService } from '@grpc/reflection';
import { HealthImplementation, protoPath as healthProtoPath } from 'grpc-health-check';

/** Health checks ask about the empty name when they mean the whole server. */
const CHECKED_NAMES = ['', MESSAGING_SERVICE_NAME];

export interface Health {
  stopServing(): void;
}

/** Adds gRPC's own health and reflection services. */
export function addStandardServices(server: Server): Health {
  const health = new HealthImplementation(Object.fromEntries(CHECKED_NAMES.map((name) => [name, 'SERVING'])));
  health.addToServer(server);

  const fileDescriptorProtos = [
    describeProtoFile(MESSAGING_PROTO_PATH, 'geminga/v1/messaging.proto'),
    describeProtoFile(healthProtoPath, 'grpc/health/v1/health.proto'),
  ];
  // The library expects what @grpc/proto-loader makes, and takes only the descriptors from it.
  const files = { format: 'Protocol Buffer 3 EnumDescriptorProto', type: {}, fileDescriptorProtos } as const;
  new ReflectionService({ files }).addToServer(server);

  return {
    stopServing() {
      for (const name of CHECKED_NAMES) health.setStatus(name, 'NOT_SERVING');
    },
  };
}
