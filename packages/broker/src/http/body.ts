import type { IncomingMessage } from 'node:http';
import { finished } from 'node:stream';
import { GemingaError, notImplemented, quote } from '@geminga/protocol';
import type { SharedBudget } from '@geminga/runtime';
import { inputEvicted } from '../door-budgets.ts';
import { Refusal } from './refusal.ts';

/** Several times what the boundaries of the most bundles take. */
export const BODY_BYTES_MAX = 256 * 1024;
const JSON_TYPE = /^application\/([\w.-]+\+)?json\s*(;|$)/i;

export type Fields = Readonly<Record<string, unknown>>;

/** Undefined if the body is empty or `null`. */
export async function readJson(request: IncomingMessage, input: SharedBudget): Promise<unknown> {
  const body = await readBody(request, input);
  if (body.length === 0) return undefined;
  if (!JSON_TYPE.test(request.headers['content-type'] ?? '')) {
    throw new Refusal(415, 'a body needs the header Content-Type: application/json');
  }
  try {
    return JSON.parse(new TextDecoder('utf-8', { fatal: true }).decode(body)) ?? undefined;
  } catch (error) {
    // The parser may quote the body, which can hold a peer's token.
    const [fault] = GemingaError.from(error).message.split(/, (?:\.\.\.)?"/);
    throw new Refusal(400, `the body is not JSON: ${fault ?? ''}`);
  }
}

/** After a refusal the rest is read and dropped: closing with unread input could cost the client its answer. */
function readBody(request: IncomingMessage, input: SharedBudget): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    const refuse = (reason: Error): void => {
      share.close();
      chunks.length = 0;
      reject(reason);
    };
    const share = input.open({ roomMade: () => undefined, evicted: () => refuse(inputEvicted()) });
    const checkLength = (bytes: number): void => {
      if (bytes > BODY_BYTES_MAX) refuse(new Refusal(413, `a body is at most ${BODY_BYTES_MAX} bytes`));
    };
    checkLength(Number(request.headers['content-length']));
    request.on('data', (chunk: Buffer) => {
      checkLength(share.bytes + chunk.length);
      if (share.isClosed) return;
      chunks.push(chunk);
      share.hold(share.bytes + chunk.length);
    });
    finished(request, (error) => {
      if (error) return refuse(new Refusal(400, 'the body was cut short'));
      share.close();
      resolve(Buffer.concat(chunks));
    });
  });
}

/** Where there is nothing to say, some of Pulsar's clients send `""`. */
export function checkNoBody(body: unknown): void {
  if (!isEmpty(body)) throw notImplemented('a request body here');
}

/**
 * An object's fields. Clients send all that they know, so one that is not `understood` is refused only if it
 * asks for something: if it is neither empty nor what `unset` has for it.
 */
export function fieldsOf(
  what: string,
  value: unknown,
  understood: readonly string[],
  unset: Fields = {},
): Fields {
  const fields = objectOf(what, value);
  for (const [name, field] of Object.entries(fields)) {
    if (understood.includes(name) || isEmpty(field) || field === unset[name]) continue;
    throw notImplemented(`${quote(name)} in ${what}`);
  }
  return fields;
}

export function objectOf(what: string, value: unknown): Fields {
  if (value === undefined || value === null) return {};
  if (typeof value === 'object' && !Array.isArray(value)) return value as Fields;
  throw new Refusal(400, `${what} must be a JSON object`);
}

export function propertiesOf(what: string, value: unknown): Record<string, string> {
  const fields = objectOf(what, value);
  if (Object.values(fields).every((field) => typeof field === 'string'))
    return fields as Record<string, string>;
  throw new Refusal(400, `${what} must be a JSON object of strings`);
}

/** Undefined if it is absent or empty. */
export function textOf(what: string, value: unknown): string | undefined {
  if (value === undefined || value === null || value === '') return undefined;
  if (typeof value === 'string') return value;
  throw new Refusal(400, `${what} must be a string`);
}

export function integerOf(what: string, value: unknown): number {
  if (typeof value === 'number' && Number.isInteger(value)) return value;
  throw new Refusal(400, `${what} must be a whole number`);
}

export function listOf(what: string, value: unknown): unknown[] {
  if (value === undefined || value === null) return [];
  if (Array.isArray(value)) return value;
  throw new Refusal(400, `${what} must be a list`);
}

export function stringsOf(what: string, value: unknown): string[] {
  const list = listOf(what, value);
  if (list.every((item) => typeof item === 'string')) return list;
  throw new Refusal(400, `${what} must be a list of strings`);
}

function isEmpty(value: unknown, depthLeft = 2): boolean {
  if (typeof value !== 'object' || value === null) return !value;
  if (Array.isArray(value)) return value.length === 0;
  return depthLeft > 0 && Object.values(value).every((field) => isEmpty(field, depthLeft - 1));
}
