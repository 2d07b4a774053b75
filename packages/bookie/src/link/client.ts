import type { MemberKey } from '@geminga/metadata';
import { GemingaError, type EntryRun } from '@geminga/protocol';
import {
  type Clock,
  CoarseClock,
  type ListenAddress,
  type Logger,
  type Metrics,
  parseAddress,
} from '@geminga/runtime';
import type { Tls } from '@geminga/runtime/tls';
import type { AppendRequest, BookieLink, Census, DialBookie, EntryRange, ReadRequest } from '../api.ts';
import { checkAppend, checkLedgerId, checkRead } from '../checks.ts';
import { MIB } from '../settings.ts';
import type { Answer } from './answers.ts';
import type { Call } from './calls.ts';
import { Channel } from './channel.ts';
import { type WriteMeter, WriteMeters } from './write-meters.ts';

const UNANSWERED_BYTES_MAX = 32 * MIB;
/** Longer lists go in several calls, each of which shows progress. */
const LEDGERS_PER_CALL = { holdings: 64, delete: 4096 } as const;

export interface DialOptions {
  readonly clock: Clock;
  readonly logger: Logger;
  readonly memberKey: MemberKey;
  readonly tls?: Tls | undefined;
  readonly metrics?: Metrics | undefined;
}

export function dialBookie(options: DialOptions): DialBookie {
  const meters = new WriteMeters();
  options.metrics?.register((report) => meters.report(report));
  return (bookieId, address, hasTls = () => true) => new Link(bookieId, address, hasTls, meters, options);
}

/** Reads have a connection of their own, so that the answer to an append never waits behind their bytes. */
class Link implements BookieLink {
  private readonly writes: Channel;
  private readonly reads: Channel;
  private readonly overBudget: GemingaError;
  private readonly clock: CoarseClock;
  private readonly meter: WriteMeter;

  constructor(
    bookieId: string,
    private readonly address: string,
    hasTls: () => boolean,
    private readonly meters: WriteMeters,
    { clock, logger, tls, memberKey }: DialOptions,
  ) {
    const target = { ...bookieAddress(address), bookieId, memberKey, tls: () => tls?.toward(hasTls()) };
    const name = `bookie ${bookieId} at ${address}`;
    this.writes = new Channel(target, name, clock, logger.child({ channel: 'writes' }));
    this.reads = new Channel(target, name, clock, logger.child({ channel: 'reads' }));
    this.overBudget = new GemingaError(
      'QueueFull',
      `${name} is behind by ${UNANSWERED_BYTES_MAX / MIB} MiB of unanswered calls`,
    );
    // Until its stack is replaced, an error holds on to its callers: here, the topic that first needed the bookie.
    this.overBudget.stack = String(this.overBudget);
    this.clock = new CoarseClock(clock);
    this.meter = meters.join(address, this);
  }

  get isHealthy(): boolean {
    return !this.refusal && !this.reads.failure;
  }

  private get refusal(): GemingaError | undefined {
    const isOverBudget = this.writes.unansweredBytes + this.reads.unansweredBytes >= UNANSWERED_BYTES_MAX;
    return this.writes.failure ?? (isOverBudget ? this.overBudget : undefined);
  }

  async append(request: AppendRequest): Promise<void> {
    checkAppend(request);
    const startMs = this.clock.monotonic();
    try {
      await this.call(this.writes, { verb: 'append', request });
    } catch (error) {
      // A fence is no fault of the bookie's.
      if (GemingaError.from(error).code !== 'Fenced') this.meter.failures++;
      throw error;
    }
    this.meter.durations.observe(this.clock.monotonic() - startMs);
  }

  async read(request: ReadRequest): Promise<EntryRun | 'absent'> {
    checkRead(request);
    return (await this.call(this.reads, { verb: 'read', request })) as EntryRun | 'absent';
  }

  async fence(ledgerId: number): Promise<number> {
    checkLedgerId(ledgerId);
    return (await this.call(this.writes, { verb: 'fence', ledgerId })) as number;
  }

  async holdings(ledgerIds: readonly number[]): Promise<EntryRange[][]> {
    return ((await this.callInParts(this.reads, 'holdings', ledgerIds)) as EntryRange[][][]).flat();
  }

  async deleteLedgers(ledgerIds: readonly number[]): Promise<void> {
    await this.callInParts(this.writes, 'delete', ledgerIds);
  }

  async census(): Promise<Census> {
    return (await this.call(this.reads, { verb: 'census' })) as Census;
  }

  close(): void {
    this.writes.close();
    this.reads.close();
    this.meters.leave(this.address, this);
  }

  private call(channel: Channel, call: Call): Promise<Answer> {
    const { refusal } = this;
    return refusal ? Promise.reject(refusal) : channel.call(call);
  }

  /** One part after the other, so that a long list crowds out neither the budget nor other calls. */
  private async callInParts(
    channel: Channel,
    verb: keyof typeof LEDGERS_PER_CALL,
    ledgerIds: readonly number[],
  ): Promise<Answer[]> {
    ledgerIds.forEach(checkLedgerId);
    const answers: Answer[] = [];
    const step = LEDGERS_PER_CALL[verb];
    for (let at = 0; at < ledgerIds.length; at += step) {
      answers.push(await this.call(channel, { verb, ledgerIds: ledgerIds.slice(at, at + step) }));
    }
    return answers;
  }
}

function bookieAddress(address: string): ListenAddress {
  const parsed = parseAddress(address);
  if (parsed) return parsed;
  throw new GemingaError(
    'InvalidArgument',
    `a bookie's address is HOST:PORT, not ${JSON.stringify(address)}`,
  );
}
