import { GemingaError } from './errors.ts';
import { ATTACHED_PROPERTIES_BYTES_MAX, PROPERTIES_MAX } from './limits.ts';

/** Refuses a message of which `what` has more than the limit allows. */
export function checkLimit(what: string, found: number, unit: string, limit: number): void {
  if (found > limit)
    throw new GemingaError('MessageTooLarge', `${what} has ${found} ${unit}, and the limit is ${limit}`);
}

/** For what a client attaches to a producer, a consumer or a subscription, and the broker keeps. */
export function checkAttached(what: string, properties: Readonly<Record<string, string>>): void {
  const refuse = (found: string, limit: number): never => {
    throw new GemingaError('InvalidArgument', `${what} has ${found}, and the limit is ${limit}`);
  };
  const { length } = Object.keys(properties);
  if (length > PROPERTIES_MAX) refuse(`${length} properties`, PROPERTIES_MAX);
  const bytes = Buffer.byteLength(JSON.stringify(properties));
  if (bytes > ATTACHED_PROPERTIES_BYTES_MAX)
    refuse(`${bytes} bytes of properties`, ATTACHED_PROPERTIES_BYTES_MAX);
}
