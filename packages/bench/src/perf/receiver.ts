import { GemingaError, type Consumer, type Message, type Reader } from '@geminga/client';
import type { Meter } from './meter.ts';
import { sentMsOf } from './sender.ts';

const MESSAGES_PER_TURN = 1000;
/** While nothing comes, the end of the run is still noticed within this time. */
const POLL_MS = 100;
const SILENCE_MS_MAX = 30_000;

export interface Expectation {
  /** Counts only this producer's messages, and checks their order. Undefined counts all. */
  readonly producerName: string | undefined;
  readonly countMax: number;
  /** Whether there is reason to expect a message. Long silence is then a failure. */
  readonly isOwed: () => boolean;
  readonly isOver: () => boolean;
}

/** Receives until the count is reached or `isOver`. A consumer acknowledges each message by itself. */
export async function receive(source: Consumer | Reader, expected: Expectation, meter: Meter): Promise<void> {
  const { producerName, countMax, isOwed, isOver } = expected;
  const lastSequenceIds: number[] = [];
  let waitingSinceMs = performance.now();
  while (meter.count < countMax && !isOver()) {
    const messages = await source
      .receiveMany(Math.min(countMax - meter.count, MESSAGES_PER_TURN), { timeoutMs: POLL_MS })
      .catch(noneOnTimeout);
    const nowMs = performance.now();
    if (messages.length > 0 || !isOwed()) waitingSinceMs = nowMs;
    if (nowMs - waitingSinceMs > SILENCE_MS_MAX) {
      throw new GemingaError(
        'Timeout',
        `no message came within ${SILENCE_MS_MAX} ms, after ${meter.count} of them`,
      );
    }
    for (const message of messages) {
      const { value } = message;
      if (producerName === undefined) meter.add(value.length, nowMs, undefined);
      else if (isNext(message, producerName, lastSequenceIds))
        meter.add(value.length, nowMs, sentMsOf(value));
      if ('acknowledge' in source) source.acknowledge(message);
    }
  }
}

/** False for another producer's message, and for a repeat after a reconnect. Keeps each partition's last number. */
function isNext(message: Message, ownName: string, lastSequenceIds: number[]): boolean {
  const { producerName, partition } = message;
  const sequenceId = Number(message.sequenceId);
  const next = (lastSequenceIds[partition ?? 0] ?? -1) + 1;
  if (producerName !== ownName || sequenceId < next) return false;
  // A partition has only some of the numbers. There, one that is lost or late shows as a count that falls short.
  if (partition === undefined && sequenceId > next) {
    throw new Error(`message ${next} did not arrive before message ${sequenceId}`);
  }
  lastSequenceIds[partition ?? 0] = sequenceId;
  return true;
}

function noneOnTimeout(error: unknown): Message[] {
  if (error instanceof GemingaError && error.code === 'Timeout') return [];
  throw error;
}
