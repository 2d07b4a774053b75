import type { Bookie } from '@geminga/protocol/admin';
import type { ReactNode } from 'react';
import { counted, NONE } from '../../text/format.ts';
import { Meter } from '../../ui/figures.tsx';
import { Notice } from '../../ui/notice.tsx';
import { Badge, type Tone } from '../../ui/text.tsx';

export function BookieState({ bookie }: { bookie: Bookie }): ReactNode {
  const [word, tone] = stateOf(bookie);
  return <Badge tone={tone}>{word}</Badge>;
}

function stateOf({ state, running, reachable, writable }: Bookie): [string, Tone] {
  if (state === 'decommissioned' || state === 'lost') return [state, 'plain'];
  if (!running) return ['down', 'bad'];
  if (!reachable) return ['unreachable', 'bad'];
  if (state === 'draining') return [state, 'warn'];
  return writable ? ['writable', 'good'] : ['full', 'bad'];
}

export function DiskMeter({
  bookie: { running, usedBytes, freeBytes, address },
}: {
  bookie: Bookie;
}): ReactNode {
  return running ? (
    <Meter label={`Disk of ${address}`} fraction={usedBytes / (usedBytes + freeBytes)} />
  ) : (
    NONE
  );
}

export function RepairNotice({ ledgers }: { ledgers: number | undefined }): ReactNode {
  if (!ledgers) return null;
  return (
    <Notice tone="warn">
      <p>
        {counted(ledgers, 'ledger is', 'ledgers are')} under-replicated. Stop no other bookie until that is
        repaired.
      </p>
    </Notice>
  );
}
