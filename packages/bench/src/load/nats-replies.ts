import { isDeepStrictEqual } from 'node:util';

export const STREAM = 'S';
export const ACK_INBOX = 'a';

const CR = 0x0d;
const LF = 0x0a;
const ZERO = 0x30;
const CLOSING_BRACE = 0x7d;
/** The inbox is subscription 1. */
const ACK_HEAD = Buffer.from(`MSG ${ACK_INBOX} 1 `);
const ACK_BODY = Buffer.from(`{"stream":"${STREAM}","seq":`);

/** Reads what a NATS server sends. JetStream's acks are checked in place; the rest is rare, and made into text. */
export class NatsReplies {
  /** Acks, each of which named the next sequence number of the stream. */
  confirmedCount = 0;
  /** The bodies of messages to any other inbox. */
  readonly answers: string[] = [];

  constructor(private readonly reply: (text: string) => void) {}

  parse(bytes: Buffer): number {
    for (let at = 0; ;) {
      const next = this.parseUsualAck(bytes, at) ?? this.parseAny(bytes, at);
      if (next === undefined) return at;
      at = next;
    }
  }

  /** Matches `MSG a 1 N\r\n{"stream":"S","seq":N}\r\n` with the expected number, and returns its end. */
  private parseUsualAck(bytes: Buffer, start: number): number | undefined {
    if (!holds(bytes, start, ACK_HEAD)) return undefined;
    let at = start + ACK_HEAD.length;
    while (at < bytes.length && bytes[at] !== LF) at++;
    if (!holds(bytes, ++at, ACK_BODY)) return undefined;
    at += ACK_BODY.length;
    let sequence = 0;
    for (let digit; (digit = (bytes[at] ?? 0) - ZERO) >= 0 && digit <= 9; at++)
      sequence = sequence * 10 + digit;
    const isWhole = bytes[at] === CLOSING_BRACE && bytes[at + 1] === CR && bytes[at + 2] === LF;
    if (!isWhole || sequence !== this.confirmedCount + 1) return undefined;
    this.confirmedCount++;
    return at + 3;
  }

  private parseAny(bytes: Buffer, start: number): number | undefined {
    const lineEnd = bytes.indexOf(LF, start) + 1;
    if (lineEnd === 0) return undefined;
    const line = bytes.toString('utf8', start, lineEnd).trim();
    const [verb, subject, ...rest] = line.split(' ');
    if (verb === 'PING') this.reply('PONG\r\n');
    if (verb === 'PING' || verb === 'INFO') return lineEnd;
    if (verb !== 'MSG') throw new Error(`NATS said: ${line}`);

    const bodyEnd = lineEnd + Number(rest.at(-1));
    if (bodyEnd + 2 > bytes.length) return undefined;
    const body = bytes.toString('utf8', lineEnd, bodyEnd);
    if (subject === ACK_INBOX) this.checkUnusualAck(body);
    else this.answers.push(body);
    return bodyEnd + 2;
  }

  /** Older servers lay the JSON out differently. Any further field means an error or a duplicate. */
  private checkUnusualAck(body: string): void {
    const seq = this.confirmedCount + 1;
    if (!isDeepStrictEqual({ ...JSON.parse(body) }, { stream: STREAM, seq })) {
      throw new Error(`JetStream answered message ${seq} with: ${body}`);
    }
    this.confirmedCount++;
  }
}

function holds(bytes: Buffer, at: number, expected: Buffer): boolean {
  if (at + expected.length > bytes.length) return false;
  for (let index = 0; index < expected.length; index++)
    if (bytes[at + index] !== expected[index]) return false;
  return true;
}
