import { GemingaError } from '@geminga/protocol';
import type { Bookies, Broker } from '@geminga/protocol/admin';
import type { Admin } from '../admin.ts';

/** What a cluster says of itself. */
export interface Survey extends Bookies, Links {
  /** The broker that answered. */
  readonly admin: Admin;
  readonly brokers: readonly Broker[];
  /** Why messages cannot be published. */
  readonly fault: string | undefined;
}

interface Links {
  /** By a running bookie's id, a broker that cannot reach it. */
  readonly cutOffBrokers: ReadonlyMap<string, string>;
  readonly silentBroker: string | undefined;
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
        ...(await checkLinks(checksLinks ? [...admins] : [])),
      };
    } catch (error) {
      failure = `${name} does not answer: ${messageOf(error)}`;
    }
  }
  return failure;
}

/** DNS can lead a broker to a restarted bookie's old address for a while. That bookie is then not back for it. */
async function checkLinks(admins: readonly [string, Admin][]): Promise<Links> {
  const listings = await Promise.all(admins.map(([, admin]) => admin.listBookies().catch(() => undefined)));
  const cuts = admins.flatMap(([name], index) =>
    (listings[index]?.bookies ?? [])
      .filter(({ running, reachable }) => running && !reachable)
      .map(({ id }) => [id, name] as const),
  );
  return { cutOffBrokers: new Map(cuts), silentBroker: admins[listings.indexOf(undefined)]?.[0] };
}

function messageOf(error: unknown): string {
  return GemingaError.from(error).message;
}
