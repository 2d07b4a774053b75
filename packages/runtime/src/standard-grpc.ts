import type { Server } from '@grpc/grpc-js';
import { ReflectionService } from '@grpc/reflection';
import { HealthImplementation, protoPath as healthProtoPath } from 'grpc-health-check';

export interface StandardServicesOptions {
  /** The server's own services, and the encoded descriptors of their files. */
  readonly serviceNames: readonly string[];
  readonly descriptors: readonly Buffer[];
  /** Gives the encoded descriptor of a .proto file. */
  readonly describe: (path: string, name: string) => Buffer;
}

export interface Health {
  startServing(): void;
  stopServing(): void;
}

/** Adds gRPC's own health and reflection services. The server starts out as not serving. */
export function addHealthAndReflection(server: Server, options: StandardServicesOptions): Health {
  const health = new HealthImplementation();
  const setStatus = (status: 'SERVING' | 'NOT_SERVING'): void => {
    // Health checks ask about the empty name when they mean the whole server.
    for (const name of ['', ...options.serviceNames]) health.setStatus(name, status);
  };
  setStatus('NOT_SERVING');
  health.addToServer(server);

  const fileDescriptorProtos = [
    ...options.descriptors,
    options.describe(healthProtoPath, 'grpc/health/v1/health.proto'),
  ];
  // The library expects what @grpc/proto-loader makes, and takes only the descriptors from it.
  const files = { format: 'Protocol Buffer 3 EnumDescriptorProto', type: {}, fileDescriptorProtos } as const;
  new ReflectionService({ files }).addToServer(server);

  return { startServing: () => setStatus('SERVING'), stopServing: () => setStatus('NOT_SERVING') };
}
