import { propertiesOf } from './body.ts';
import { Refusal } from './refusal.ts';

/** JSON can spell half a surrogate pair and UTF-8 cannot, so no gRPC stub could decode an answer that held one. */
export function storedPropertiesOf(what: string, value: unknown): Record<string, string> {
  const properties = propertiesOf(what, value);
  const texts = Object.entries(properties).flat();
  if (!texts.some((text) => /\p{Cs}/u.test(text))) return properties;
  throw new Refusal(400, `${what} must not have half a surrogate pair`);
}
