import type { GemingaError, Principal } from '@geminga/protocol';
import { decodeFrame, HEADER, writeError, type Fields } from './fields.ts';
import { malformed, type Frame, type FrameWriter } from './frames.ts';

export const LINK_VERSION = 2;

const FIELD = { version: 1, bookieId: 2, role: 3 } as const;

/** The first frame of a connection. */
export interface Hello {
  readonly version: number;
  readonly bookieId: string;
  readonly principal: Principal;
}

export function writeHello(frames: FrameWriter, { version, bookieId, principal }: Hello): void {
  const writer = frames.next();
  const start = writer.begin(HEADER.hello);
  writer.uint(FIELD.version, version);
  writer.text(FIELD.bookieId, bookieId);
  writer.text(FIELD.role, principal.role);
  writer.end(start);
}

export function readHello(frame: Frame): Hello {
  const fields = onlyMessage(frame, HEADER.hello);
  return {
    version: fields.uint(FIELD.version),
    bookieId: fields.text(FIELD.bookieId),
    principal: { role: fields.text(FIELD.role) },
  };
}

export function writeWelcome(frames: FrameWriter, refusal?: GemingaError): void {
  const writer = frames.next();
  const start = writer.begin(HEADER.welcome);
  writer.uint(FIELD.version, LINK_VERSION);
  if (refusal) writeError(writer, refusal);
  writer.end(start);
}

/** Throws the bookie's refusal. */
export function readWelcome(frame: Frame): void {
  const refusal = onlyMessage(frame, HEADER.welcome).error();
  if (refusal) throw refusal;
}

function onlyMessage(frame: Frame, field: number): Fields {
  const [message, another] = decodeFrame(frame, field, (fields) => fields);
  if (!message || another) throw malformed('a handshake is one message');
  return message;
}
