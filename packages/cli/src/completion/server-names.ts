import { setTimeout as pause } from 'node:timers/promises';
import { AdminClient } from '@geminga/client/admin';
import { duration, within as bounded } from '@geminga/runtime/settings';
import { accessFrom } from '../access-flags.ts';
import type { Candidate, NameKind, NameSource } from './offer.ts';
import type { Place } from './place.ts';

/** Someone is waiting at the prompt. */
const DEADLINE_MS = 2000;
const DEADLINE = bounded(duration, '10ms', '1m');
const PAGE_SIZE = 1000;
const PAGES_MAX = 5;
const NAMES_MAX = 1000;
const DEFAULT_NAMESPACE = 'public/default';
const PERSISTENT = 'persistent://';
const SCHEMES = [PERSISTENT, `non-${PERSISTENT}`];

type Admin = Pick<AdminClient, 'pages' | 'listClusters' | 'listSubscriptions' | 'listBookies'>;

/** Asks the cluster that the command would, as whom it would. Whatever fails, there are simply no names. */
export function serverNames(env: NodeJS.ProcessEnv): NameSource {
  return async (kind, typed, place) => {
    const urlFlag = place.options.find(({ long }) => long === '--url');
    if (!urlFlag) return [];
    const deadlineMs = DEADLINE.parse(env.GEMINGA_COMPLETION_TIMEOUT ?? '') ?? DEADLINE_MS;
    let admin: AdminClient | undefined;
    try {
      const url = place.values.url ?? env[urlFlag.envVar ?? ''] ?? (urlFlag.defaultValue as string);
      admin = new AdminClient({
        ...accessFrom({ ...place.values, url }, env),
        connectTimeoutMs: deadlineMs / 2,
      });
      return await Promise.race([namesOf(admin, kind, typed, place), pause(deadlineMs, [], { ref: false })]);
    } catch {
      return [];
    } finally {
      admin?.close();
    }
  };
}

export async function namesOf(
  admin: Admin,
  kind: NameKind,
  typed: string,
  place: Pick<Place, 'values' | 'operands'>,
): Promise<Candidate[]> {
  switch (kind) {
    case 'cluster':
      return (await admin.listClusters()).clusters.map((text) => ({ text }));
    case 'tenant':
      return search(admin, { kind, within: '', typed }, (text) => ({ text }));
    case 'namespace':
      return typed.includes('/')
        ? search(admin, { kind, within: parentOf(typed), typed }, (text) => ({ text }))
        : search(admin, { kind: 'tenant', within: '', typed }, (name) => step(`${name}/`));
    case 'topic':
      return topics(admin, typed);
    case 'subscription': {
      const topic = place.values.topic ?? place.operands[0];
      if (topic === undefined) return [];
      return (await admin.listSubscriptions({ topic })).subscriptions.map((text) => ({ text }));
    }
    case 'bookie':
      return (await admin.listBookies()).bookies.map(({ id, address, state }) => ({
        text: address.startsWith(typed) ? address : id,
        description: state,
      }));
  }
}

/** A level at a time, as with paths, in whichever of a topic's three spellings has been begun. */
async function topics(admin: Admin, typed: string): Promise<Candidate[]> {
  const scheme = SCHEMES.find((each) => typed.startsWith(each)) ?? '';
  const path = typed.slice(scheme.length);
  const within = parentOf(path);
  const depth = path.split('/').length;
  const down = (kind: 'tenant' | 'namespace'): Promise<Candidate[]> =>
    search(admin, { kind, within, typed }, (name) => step(`${scheme}${name}/`));
  const spelledWithout = (start: string) => (name: string) => ({
    text: name.startsWith(start) ? name.slice(start.length) : '',
  });
  const schemes = SCHEMES.filter((each) => typed !== '' && each !== typed && each.startsWith(typed)).map(
    step,
  );

  if (typed.endsWith(':/') && schemes.length > 0) return schemes;
  if (depth > 2)
    return search(admin, { kind: 'topic', within, typed }, spelledWithout(scheme ? '' : PERSISTENT));
  if (depth === 2) return down('namespace');
  if (scheme) return down('tenant');
  const short = spelledWithout(`${PERSISTENT}${DEFAULT_NAMESPACE}/`);
  const found = await Promise.allSettled([
    // That namespace may be gone.
    search(admin, { kind: 'topic', within: DEFAULT_NAMESPACE, typed }, short),
    down('tenant'),
  ]);
  const names = found.flatMap((each) => (each.status === 'fulfilled' ? each.value : []));
  // Beside a name, a scheme would keep `p` from becoming `public/`.
  return names.length > 0 ? names : schemes;
}

/** The broker finds names that contain the text. Those that begin with it are kept. */
async function search(
  admin: Admin,
  { kind, within, typed }: { kind: 'tenant' | 'namespace' | 'topic'; within: string; typed: string },
  spell: (name: string) => Candidate,
): Promise<Candidate[]> {
  const text = typed.slice(typed.lastIndexOf('/') + 1);
  const found: Candidate[] = [];
  let pageCount = 0;
  for await (const { names, nextPageToken } of admin.pages('search', {
    kind,
    within,
    text,
    pageSize: PAGE_SIZE,
  })) {
    found.push(
      ...names
        .map(({ name }) => spell(name))
        .filter((each) => each.text !== '' && each.text.startsWith(typed)),
    );
    if (nextPageToken === '' || (++pageCount < PAGES_MAX && found.length < NAMES_MAX)) continue;
    // A shell fills in what all its candidates share, which the names that were left out may not.
    return [...found.slice(0, NAMES_MAX), { ...step(typed), description: 'There are more: type on' }];
  }
  return found;
}

function step(text: string): Candidate {
  return { text, isPartial: true };
}

function parentOf(path: string): string {
  return path.slice(0, Math.max(path.lastIndexOf('/'), 0));
}
