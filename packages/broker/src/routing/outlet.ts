import { admitEntry, decodeSchemaVersion, encodeSchemaVersion, GemingaError } from '@geminga/protocol';
import { checkMessage, EntryDraft, type Message, messageBytes, sealChunks } from '@geminga/protocol/messages';
import Denque from 'denque';
import { type Caller, hasRoomIn, type PublisherListener } from './api.ts';
import { type Opening, openPublisher } from './open-publisher.ts';
import { relabel } from './relabel.ts';
import type { Router } from './router.ts';
import { wrapped } from './wrapping.ts';

/** A message to publish again, from the topic whose schema versions it names. */
export type Copy =
  | { readonly from: string; readonly message: Omit<Message, 'sequenceId'> }
  /** One that cannot be opened. */
  | { readonly from: string; readonly entry: Buffer; readonly properties: Record<string, string> };

/** A producer of the broker's own, for a retry or dead-letter topic. Once it has failed, all its methods do. */
export class Outlet implements PublisherListener {
  private opening: Opening | undefined;
  private failure: GemingaError | undefined;
  private sentCount = 0;
  private storedCount = 0;
  private sequenceId = 0;
  private readonly waiters = new Denque<{ readonly count: number; readonly wake: () => void }>();
  private wakeSender: (() => void) | undefined;
  private cancelWait: (() => void) | undefined;
  /** This topic's schema versions, by the topic and version that they were copied from. */
  private readonly versions = new Map<string, Uint8Array | undefined>();

  constructor(
    private readonly router: Router,
    private readonly caller: Caller,
    readonly topic: string,
    private readonly initialSubscription: string | undefined,
  ) {}

  /** Resolves when the next can be sent. */
  async send(copy: Copy): Promise<void> {
    const { publisher, entryBytesMax } = (this.opening ??= await this.open());
    const origin = { producerName: publisher.name, publishTimeMs: this.router.clock.now(), codec: undefined };
    const sequenceId = this.sequenceId++;
    const seal = (message: Omit<Message, 'sequenceId'>): Buffer[] =>
      sealChunks({ ...message, sequenceId }, origin, entryBytesMax());
    let entries: Buffer[];
    if ('entry' in copy) {
      const entry = relabel(copy.entry, origin, sequenceId, copy.properties);
      const refusal = refusalBy(() => admitEntry(entry));
      entries = refusal ? seal(wrapped(copy.entry, copy.properties, refusal)) : [entry];
    } else {
      const schemaVersion = await this.versionFor(copy.from, copy.message.schemaVersion);
      const message = { ...copy.message, sequenceId, schemaVersion };
      const refusal = refusalBy(() => checkMessage(message, true));
      const whole = refusal && new EntryDraft(message, messageBytes(message)).seal(origin);
      const { deliverAtMs, properties } = message;
      entries = seal(whole ? { ...wrapped(whole, properties, refusal), deliverAtMs } : message);
    }
    for (const entry of entries) {
      while (!this.failure && !hasRoomIn(publisher, this.wake))
        await new Promise<void>((resolve) => (this.wakeSender = resolve));
      if (this.failure) throw this.failure;
      this.sentCount++;
      publisher.publish(entry);
    }
  }

  /** Resolves when all that has been sent is durable. */
  async stored(): Promise<void> {
    const count = this.sentCount;
    if (this.storedCount < count && !this.failure)
      await new Promise<void>((wake) => this.waiters.push({ count, wake }));
    if (this.failure) throw this.failure;
  }

  /** The topic has been deleted. Another of its name would number other schemas alike. */
  forgetSchemasOf(from: string): void {
    for (const key of this.versions.keys())
      if (key.slice(key.indexOf(':') + 1) === from) this.versions.delete(key);
  }

  confirmed(_ledgerId: number, _firstEntryId: number, count: number): void {
    this.storedCount += count;
    while ((this.waiters.peekFront()?.count ?? Infinity) <= this.storedCount) this.waiters.shift()?.wake();
  }

  duplicated(): void {
    this.confirmed(0, 0, 1);
  }

  refused(reason: GemingaError): void {
    this.closed(reason);
  }

  queued(cancel: () => void): void {
    this.cancelWait = cancel;
    if (this.failure) this.router.clock.defer(cancel);
  }

  closed(reason: GemingaError): void {
    this.failure ??= reason;
    this.wake();
    for (let waiter; (waiter = this.waiters.shift());) waiter.wake();
  }

  abandon(): void {
    this.closed(new GemingaError('Closed', 'the call has ended'));
    this.cancelWait?.();
    this.opening?.publisher.abandon();
  }

  private readonly wake = (): void => this.wakeSender?.();

  private async open(): Promise<Opening> {
    if (this.failure) throw this.failure;
    const { router, caller, topic, initialSubscription } = this;
    const opening = await openPublisher(router, caller, topic, { kind: 'copies', initialSubscription }, this);
    if (this.isEnded) opening.publisher.abandon();
    return opening;
  }

  private get isEnded(): boolean {
    return this.failure !== undefined;
  }

  /** Each topic numbers its schemas itself. Bytes that name none are passed on as they are. */
  private async versionFor(from: string, bytes: Uint8Array | undefined): Promise<Uint8Array | undefined> {
    const version = bytes && decodeSchemaVersion(bytes);
    const key = `${version ?? ''}:${from}`;
    if (!this.versions.has(key)) {
      const { broker } = this.router;
      const { principal } = this.caller;
      const schema = version === undefined ? undefined : await broker.getSchema(principal, from, version);
      const own = await broker.admitProducerSchema(principal, this.topic, schema);
      if (version !== undefined && !schema) return bytes;
      this.versions.set(key, own === undefined ? undefined : encodeSchemaVersion(own));
    }
    return this.versions.get(key) ?? (version === undefined ? bytes : undefined);
  }
}

function refusalBy(check: () => unknown): GemingaError | undefined {
  try {
    check();
    return undefined;
  } catch (error) {
    return GemingaError.from(error);
  }
}
