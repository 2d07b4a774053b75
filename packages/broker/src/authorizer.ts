import type { TopicName } from '@geminga/protocol';

/** Who is asking, as established by the door. */
export interface Principal {
  readonly role: string;
}

export const ANONYMOUS: Principal = { role: 'anonymous' };

export type Action = 'lookup' | 'produce' | 'consume';

/** The one place where every door's requests are allowed or denied. */
export interface Authorizer {
  allows(principal: Principal, action: Action, topic: TopicName): boolean;
}

/** What applies while no authentication is configured. */
export const allowEverything: Authorizer = { allows: () => true };
