import { parseTopicName, type ProtoReader, tag, VARINT } from '@geminga/protocol';
import { decodeCommand, encodeCommand, PROTOCOL_VERSION } from '@geminga/protocol/pulsar';
import { eachFrame } from './each-frame.ts';
import { FrameRing } from './frame-ring.ts';
import type { Publisher, Workload } from './publisher.ts';
import { sendFrame } from './pulsar-frames.ts';
import { seek } from './pulsar-replies.ts';
import { RawPublisher } from './raw-publisher.ts';
import { Wire } from './wire.ts';

const SEND_RECEIPT = 7;
const PRODUCER_ID = tag(1, VARINT);
const SEQUENCE_ID = tag(2, VARINT);
/** The broker stops reading a connection that has more under way. */
const REQUESTS_AT_ONCE = 1000;
/** As in the ring for one topic, so that neither fits the processor's caches better. */
const RING_FRAMES_MIN = 30_000;
const SUBSCRIPTION = { subscription: 'bench', mode: 'exclusive', initialPosition: 'earliest' } as const;

/** One Pulsar connection with a handle on each of many topics. A handle's id is the index of its topic. */
export class SpreadConnection {
  /** Receipts. Each is checked to be the next one of its topic. */
  confirmedCount = 0;
  private answeredCount = 0;
  private requestCount = 0;
  private readonly wire: Wire;
  private readonly topics: readonly string[];
  /** By topic, the sequence id of its next receipt. They start again at `sequenceIdEnd`. */
  private readonly awaited: Uint32Array;
  private sequenceIdEnd = 1;

  private constructor(port: number, topics: readonly string[], host: string | undefined) {
    this.topics = topics.map((topic) => parseTopicName(topic).full);
    this.awaited = new Uint32Array(topics.length);
    this.wire = new Wire(port, (bytes) => this.parse(bytes), host);
  }

  static async open(port: number, topics: readonly string[], host?: string): Promise<SpreadConnection> {
    const connection = new SpreadConnection(port, topics, host);
    const hello = { clientVersion: 'geminga-bench', protocolVersion: PROTOCOL_VERSION };
    connection.wire.write(encodeCommand('connect', hello));
    await connection.wire.until(() => connection.answeredCount === 1);
    return connection;
  }

  /** Leaves each topic with a durable subscription, and no consumer. */
  async subscribe(): Promise<void> {
    await this.askOfEach((topic, consumerId, requestId) =>
      encodeCommand('subscribe', { ...SUBSCRIPTION, topic, consumerId, requestId }),
    );
    await this.askOfEach((_, consumerId, requestId) =>
      encodeCommand('closeConsumer', { consumerId, requestId }),
    );
  }

  /** Opens the producers, of which each in turn is sent one message. A connection has one publisher. */
  async publisher(workload: Workload): Promise<Publisher> {
    await this.askOfEach((topic, producerId, requestId) =>
      encodeCommand('producer', { topic, producerId, requestId }),
    );
    const lapFrames = this.topics.length;
    const laps = Math.ceil(RING_FRAMES_MIN / lapFrames);
    this.sequenceIdEnd = laps;
    const encode = (index: number): Buffer =>
      sendFrame(workload, {
        producerId: index % lapFrames,
        sequenceId: Math.floor(index / lapFrames),
        payloadIndex: index,
      });
    return new RawPublisher(this.wire, new FrameRing(workload, encode, laps * lapFrames), this);
  }

  closeProducers(): Promise<void> {
    return this.askOfEach((_, producerId, requestId) =>
      encodeCommand('closeProducer', { producerId, requestId }),
    );
  }

  close(): void {
    this.wire.close();
  }

  private askOfEach(request: (topic: string, handleId: number, requestId: number) => Buffer): Promise<void> {
    const { topics, wire, answeredCount: answeredBefore } = this;
    let askedCount = 0;
    return wire.until(() => {
      const answeredCount = this.answeredCount - answeredBefore;
      const due = topics.slice(askedCount, answeredCount + REQUESTS_AT_ONCE);
      const frames = due.map((topic) => request(topic, askedCount++, this.requestCount++));
      if (frames.length > 0) wire.write(Buffer.concat(frames));
      return answeredCount === topics.length;
    });
  }

  private parse(bytes: Buffer): number {
    return eachFrame(bytes, (type, reader, commandEnd) => {
      if (type === SEND_RECEIPT) this.confirmed(reader, commandEnd);
      else this.answered(type, bytes.subarray(reader.position, commandEnd));
    });
  }

  private confirmed(reader: ProtoReader, commandEnd: number): void {
    const producerId = seek(reader, commandEnd, PRODUCER_ID).uint();
    const sequenceId = seek(reader, commandEnd, SEQUENCE_ID).uint();
    if (sequenceId !== this.awaited[producerId])
      throw new Error(`the receipt for message ${sequenceId} of topic ${producerId} is out of turn`);
    this.awaited[producerId] = (sequenceId + 1) % this.sequenceIdEnd;
    this.confirmedCount++;
  }

  private answered(type: number, command: Buffer): void {
    const { name, body } = decodeCommand(type, command);
    if (name === 'ping') this.wire.write(encodeCommand('pong', {}));
    else if (name === 'connected' || name === 'producerSuccess' || name === 'success') this.answeredCount++;
    else throw new Error(`the broker sent ${name}${'message' in body ? `: ${body.message}` : ''}`);
  }
}
