import { notImplemented, quote } from '@geminga/protocol';
import { Refusal } from './refusal.ts';

/** Whatever their value, the outcome here is the same. */
const IMMATERIAL = new Set([
  // There are no redirects, no other clusters, no system topics and no schemas.
  'authoritative',
  'createLocalTopicOnly',
  'updateLocalTopicOnly',
  'includeSystemTopic',
  'topicVersion',
  'deleteSchema',
  // Backlogs are always counted exactly. Clients ask for their size by default, and do without it.
  'getPreciseBacklog',
  'subscriptionBacklogSize',
]);

/** A request's query parameters. */
export class Query {
  private readonly parameters: URLSearchParams;

  /** Clients send every parameter that they know, so only one that asks for something is refused. */
  constructor(text: string, understood: readonly string[]) {
    this.parameters = new URLSearchParams(text);
    for (const [name, value] of this.parameters) {
      if (understood.includes(name) || IMMATERIAL.has(name) || /^(false)?$/i.test(value)) continue;
      throw notImplemented(`the query parameter ${quote(`${name}=${value}`)} here`);
    }
  }

  /** Undefined if it is absent or empty. */
  text(name: string): string | undefined {
    const value = this.parameters.get(name);
    return value === null || value === '' ? undefined : value;
  }

  flag(name: string, byDefault = false): boolean {
    const value = this.text(name)?.toLowerCase() ?? String(byDefault);
    if (value === 'true' || value === 'false') return value === 'true';
    throw new Refusal(400, `${name} must be true or false, not ${quote(value)}`);
  }
}
