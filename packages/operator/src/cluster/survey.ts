import { GemingaError } from '@geminga/protocol';
import type { Bookies, Broker } from '@geminga/protocol/admin';
import type { Admin } from '../admin.ts';

/** What a cluster says of itself. */
export interface Survey extends Bookies {
  /** The broker that answered. */
  readonly admin: Admin;
  readonly brokers: readonly Broker[];
  /** Why messages cannot be published. */
  readonly fault: string | undefined;
  readonly brokenLink: string | undefined;
}

/** Asks the brokers in turn until one answers, and otherwise says why none did. */
export async function surveyCluster(
  admins: ReadonlyMap<string, Admin>,
  checksLinks: boolean,
): Promise<Survey | string> {
  let failure = 'no broker is ready';
  for (const [name, admin] of admins) {
    try {
      const [listing, { brokers }, fault] = await Promise.all([
        admin.listBookies(),
        admin.listBrokers(),
        admin.checkHealth().then(() => undefined, messageOf),
      ]);
      return {
        ...listing,
        admin,
        brokers,
        fault,
        brokenLink: checksLinks ? await findBrokenLink(admins) : undefined,
      };
    } catch (error) {
      failure = `${name} does not answer: ${messageOf(error)}`;
    }
  }
  return failure;
}

/** DNS can lead a broker to a restarted bookie's old address for a while. That bookie is then not back for it. */
async function findBrokenLink(admins: ReadonlyMap<string, Admin>): Promise<string | undefined> {
  const faults = [...admins].map(async ([name, admin]) => {
    try {
      const { bookies } = await admin.listBookies();
      const lost = bookies.find(
        ({ state, running, reachable }) => state === 'active' && running && !reachable,
      );
      return lost && `${name} cannot reach ${lost.address}`;
    } catch (error) {
      return `${name} does not answer: ${messageOf(error)}`;
    }
  });
  return (await Promise.all(faults)).find((fault) => fault !== undefined);
}

function messageOf(error: unknown): string {
  return GemingaError.from(error).message;
}
