import { LENGTH_DELIMITED, parseTopicName, ProtoReader, tag, VARINT } from '@geminga/protocol';
import { encodeCommand, type Frame, type SubscribeCommand } from '@geminga/protocol/pulsar';
import { HANDLE_ID, type Position } from '../pulsar-frames.ts';
import type { Crowd, Line, Role } from './crowd.ts';
import { individualAcks } from './frames.ts';

const MESSAGE_ID = tag(2, LENGTH_DELIMITED);
const LEDGER_ID = tag(1, VARINT);
const ENTRY_ID = tag(2, VARINT);
/** As in the Java client. */
const ACK_GROUP_MAX = 1000;

/** What the consumers of one subscription have received between them. No entry may come twice. */
export class Arrivals {
  count = 0;
  private readonly byLedger = new Map<number, Uint8Array>();

  add({ ledgerId, entryId }: Position): void {
    let seen = this.byLedger.get(ledgerId);
    if (!seen || entryId >= seen.length) {
      const larger = new Uint8Array(2 * entryId + 1024);
      if (seen) larger.set(seen);
      this.byLedger.set(ledgerId, (seen = larger));
    }
    if (seen[entryId] === 1) throw new Error(`entry ${ledgerId}:${entryId} came twice`);
    seen[entryId] = 1;
    this.count++;
  }

  has({ ledgerId, entryId }: Position): boolean {
    return this.byLedger.get(ledgerId)?.[entryId] === 1;
  }
}

export interface Terms {
  readonly topic: string;
  readonly subscription: string;
  readonly mode: SubscribeCommand['mode'];
  /** The permits that it starts with. It gives them again by halves, as the official clients do. */
  readonly queueSize: number;
  readonly batchSize: number;
  readonly arrivals: Arrivals;
  /** Which entry to acknowledge, if any, now that this one has come. By default, this one. */
  readonly choose?: (id: Position) => Position | undefined;
}

/** A consumer in a crowd. After each read, it acknowledges entries one by one, in one command. */
export class Receiver implements Role {
  private readonly flow: Buffer;
  private readonly flowPermits: number;
  private owedPermits = 0;
  private acks: Position[] = [];
  private last: Position = { ledgerId: -1, entryId: -1 };

  private constructor(
    private readonly line: Line,
    private readonly terms: Terms,
  ) {
    this.flowPermits = Math.ceil(terms.queueSize / 2);
    this.flow = encodeCommand('flow', { consumerId: HANDLE_ID, permits: this.flowPermits });
  }

  /** Nothing is delivered before `start`. */
  static async open(crowd: Crowd, terms: Terms): Promise<Receiver> {
    const line = await crowd.connect();
    const { subscription, mode } = terms;
    const topic = parseTopicName(terms.topic).full;
    const wanted = { topic, subscription, mode, initialPosition: 'earliest' } as const;
    await line.request(encodeCommand('subscribe', { ...wanted, consumerId: HANDLE_ID, requestId: 0 }));
    return (line.role = new Receiver(line, terms));
  }

  get hasReceived(): boolean {
    return this.last.entryId >= 0;
  }

  start(): void {
    this.line.write(Buffer.concat([this.flow, this.flow]));
  }

  /** Resolves when all that it has acknowledged is durable. */
  flush(): Promise<void> {
    return this.line.request(individualAcks([], 1));
  }

  receive(frame: Frame): void {
    const { last, terms } = this;
    const id = idIn(frame);
    // Nothing is ever given back here, so even a Shared consumer's entries come in the log's order.
    if ((id.ledgerId - last.ledgerId || id.entryId - last.entryId) <= 0)
      throw new Error(`entry ${id.ledgerId}:${id.entryId} came after ${last.ledgerId}:${last.entryId}`);
    this.last = id;
    terms.arrivals.add(id);
    this.owedPermits += terms.batchSize;
    const chosen = terms.choose ? terms.choose(id) : id;
    if (chosen && this.acks.push(chosen) === ACK_GROUP_MAX) this.readEnded();
  }

  readEnded(): void {
    const frames = this.acks.length > 0 ? [individualAcks(this.acks)] : [];
    this.acks = [];
    for (; this.owedPermits >= this.flowPermits; this.owedPermits -= this.flowPermits) frames.push(this.flow);
    if (frames.length > 0) this.line.write(Buffer.concat(frames));
  }
}

function idIn({ bytes, commandStart, commandEnd }: Frame): Position {
  const reader = new ProtoReader(bytes, commandStart, commandEnd);
  const valueOf = (wanted: number): number => {
    for (let field; (field = reader.uint()) !== wanted;) reader.skip(field);
    return reader.uint();
  };
  valueOf(MESSAGE_ID);
  return { ledgerId: valueOf(LEDGER_ID), entryId: valueOf(ENTRY_ID) };
}
