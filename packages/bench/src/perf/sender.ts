import { setTimeout as sleep } from 'node:timers/promises';
import type { Producer } from '@geminga/client';
import { payloadAt } from '../load/payloads.ts';
import type { Meter } from './meter.ts';

/** At a slow rate, the end of the run is still noticed within this time. */
const SLEEP_MS_MAX = 100;

export interface Load {
  /** At least the 8 bytes that hold the time of sending. */
  readonly messageBytes: number;
  readonly countMax: number;
  /** Messages a second, or undefined for as many as the window allows. */
  readonly rate: number | undefined;
  readonly window: number;
}

export function sentMsOf(value: Buffer): number {
  return value.readDoubleLE(0);
}

/** Publishes until the count is reached or `isOver`, and then waits for the confirmations. */
export async function send(
  producer: Pick<Producer, 'send' | 'isFull'>,
  { messageBytes, countMax, rate, window }: Load,
  meter: Meter,
  isOver: () => boolean,
): Promise<void> {
  let sentCount = 0;
  let failure: Error | undefined;
  let wake: (() => void) | undefined;
  const nextOutcome = (): Promise<void> => new Promise((resolve) => (wake = resolve));
  const failed = (error: unknown): void => {
    failure ??= error as Error;
    wake?.();
  };
  const sendOne = (sentMs: number): void => {
    const value = Buffer.from(payloadAt(sentCount++, messageBytes));
    value.writeDoubleLE(sentMs);
    producer.send({ value }).then(() => {
      meter.add(messageBytes, performance.now(), sentMs);
      wake?.();
    }, failed);
  };

  while (sentCount < countMax && !failure && !isOver()) {
    const nowMs = performance.now();
    // A message that is held up counts from when it was due, or a stall would hide its own cost.
    const dueMs = rate === undefined ? nowMs : meter.startMs + (sentCount * 1000) / rate;
    if (dueMs > nowMs) await sleep(Math.min(dueMs - nowMs, SLEEP_MS_MAX));
    else if (sentCount - meter.count >= window || producer.isFull) await nextOutcome();
    else sendOne(dueMs);
  }
  while (meter.count < sentCount && !failure) await nextOutcome();
  if (failure) throw failure;
}
