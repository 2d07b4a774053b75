import { GemingaError } from '@geminga/protocol';
import { Bookie } from '../bookie.ts';
import { HalfStoreError } from '../directories.ts';
import { bookieRecords } from '../registry.ts';
import { reportRestore, RESTORE_ID, restoreRecords } from '../restores.ts';
import { Epochs } from './epochs.ts';
import type { Home } from './home.ts';
import type { MemberOptions } from './options.ts';
import { finishSettingAside, setAside } from './set-aside.ts';

export interface Store {
  readonly bookie: Bookie;
  readonly epochs: Epochs;
}

/** Opens the bookie that the directories hold. If it cannot answer for its id any more, opens a new one. */
export async function openStore(
  home: Home,
  options: MemberOptions,
  onStatusChange: () => void,
): Promise<Store> {
  await finishSettingAside(home);
  const found = await tryStore(home, options, onStatusChange);
  if (typeof found !== 'string') return found;
  await setAside(home, options.logger, found);
  const fresh = await tryStore(home, options, onStatusChange);
  if (typeof fresh !== 'string') return fresh;
  throw new GemingaError('DataDamaged', `a new bookie cannot be started either: ${fresh}`);
}

/** Gives the reason if the files must be set aside, and throws if they must be left as they are. */
async function tryStore(
  home: Home,
  options: MemberOptions,
  onStatusChange: () => void,
): Promise<Store | string> {
  let bookie: Bookie;
  try {
    bookie = await Bookie.open({ ...options, isLocked: true, onStatusChange });
  } catch (error) {
    const isDamaged = error instanceof GemingaError && error.code === 'DataDamaged';
    if (isDamaged || error instanceof HalfStoreError) return error.message;
    throw error;
  }

  let store: Store | undefined;
  try {
    const { id } = bookie;
    if ((await bookieRecords.get(options.metadata, id))?.value.state === 'lost') {
      return `bookie ${id} was given up as lost, and no ledger needs what it holds`;
    }
    const epochs = await Epochs.read(home, options.metadata, id, () => noteRestore(bookie, options));
    if (await epochs.isBehind()) {
      return `the files of bookie ${id} are older than those it last ran with, as after restoring a snapshot`;
    }
    await epochs.raise();
    return (store = { bookie, epochs });
  } finally {
    if (!store) await bookie.close();
  }
}

async function noteRestore(bookie: Bookie, { metadata, logger }: MemberOptions): Promise<void> {
  // Having seen no ledger, it may be new, and the mark that of a bookie whose other files were removed.
  if (bookie.status().highestLedgerId < 0) return;
  // Until the brokers have heard, they may give an id to a second ledger. Its entries must not land here.
  await bookie.fenceAll();
  const floor = (await restoreRecords.get(metadata, RESTORE_ID))?.value.ledgerIdFloor ?? -1;
  // It was away while the restore was accepted.
  if (bookie.status().highestLedgerId < floor) return;
  const reason = `the metadata is older than bookie ${bookie.id}`;
  logger.warn({}, `${reason}, as after a restore from a backup; see \`geminga admin restore status\``);
  await reportRestore(metadata, reason);
}
