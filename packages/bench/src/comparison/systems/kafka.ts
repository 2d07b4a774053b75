import { randomBytes } from 'node:crypto';
import { join } from 'node:path';
import { freePorts } from '@geminga/metadata/testing';
import { LOOPBACK, type ServerProcess } from '../../servers/server-process.ts';
import { listensOn, type StartSystem, writeProperties } from './system.ts';

const JAVA = 'kafka-java';
/** Those of Kafka's own start script. */
const JVM_FLAGS = [
  ...['-Xms1G', '-Xmx1G', '-XX:+UseG1GC', '-XX:MaxGCPauseMillis=20', '-XX:InitiatingHeapOccupancyPercent=35'],
  ...['-XX:+ExplicitGCInvokesConcurrent', '-XX:MaxInlineLevel=15'],
  '-Dorg.slf4j.simpleLogger.defaultLogLevel=warn',
  '-Dorg.slf4j.simpleLogger.log.org.apache.kafka.common.utils=info',
];
const SHARED_RECORDS_MAX = 10_000;

type Node = Readonly<Record<'id' | 'port' | 'controllerPort', number>>;

/** In KRaft mode, with each node both broker and controller. Whether it syncs is a setting of each topic. */
export const kafka: StartSystem = async (lab, replicas) => {
  const directory = lab.newDirectory();
  const ports = await freePorts(LOOPBACK, 2 * replicas);
  const nodes = ports.splice(replicas).map((port, id) => ({ id, port, controllerPort: Number(ports[id]) }));
  const clusterId = randomBytes(16).toString('base64url');

  const start = async ({
    id,
    port,
    controllerPort,
  }: Node): Promise<{ server: ServerProcess; version: unknown }> => {
    const settings = writeProperties(directory, `${id}.properties`, {
      'process.roles': 'broker,controller',
      'node.id': id,
      'controller.quorum.voters': nodes.map((node) => `${node.id}@${LOOPBACK}:${node.controllerPort}`).join(),
      'controller.listener.names': 'CONTROLLER',
      listeners: `PLAINTEXT://${LOOPBACK}:${port},CONTROLLER://${LOOPBACK}:${controllerPort}`,
      'log.dirs': join(directory, String(id)),
      'offsets.topic.replication.factor': replicas,
      'share.coordinator.state.topic.replication.factor': replicas,
      'share.coordinator.state.topic.min.isr': Math.min(replicas, 2),
      // The rest lift limits that would hold it back.
      'socket.send.buffer.bytes': -1,
      'socket.receive.buffer.bytes': -1,
      'replica.socket.receive.buffer.bytes': -1,
      'replica.fetch.max.bytes': 10 * 2 ** 20,
      'message.max.bytes': 10 * 2 ** 20,
      'group.share.partition.max.record.locks': SHARED_RECORDS_MAX,
      'group.share.max.partition.max.record.locks': SHARED_RECORDS_MAX,
      // Or a deleted topic's files would go during somebody else's turn.
      'log.segment.delete.delay.ms': 0,
    });
    const format = ['kafka.tools.StorageTool', 'format', `--cluster-id=${clusterId}`, `--config=${settings}`];
    await lab.spawn("Kafka's storage tool", [JAVA, '-XX:TieredStopAtLevel=1', ...format]).succeeded();
    const server = lab.spawn('Kafka', [JAVA, ...JVM_FLAGS, 'kafka.Kafka', settings]);
    await server.until(() => listensOn(port));
    const [, version] = await server.printed(/Kafka version: (\S+)/);
    return { server, version };
  };

  const started = await Promise.all(nodes.map(start));
  return {
    title: `Kafka ${String(started[0]?.version)}`,
    processes: started.map(({ server }) => server),
    directory,
    addresses: { kafka: nodes.map(({ port }) => `${LOOPBACK}:${port}`) },
  };
};
