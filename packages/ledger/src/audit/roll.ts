import type { Clock } from '@geminga/runtime';
import { type BookieDirectory, isSuperseded } from '../bookies.ts';
import type { AuditReport } from './report.ts';

/** What repair has done to relieve one bookie. */
export interface Relief {
  ledgersMoved: number;
  bytesCopied: number;
}

/** Keeps track of who is away and for how long, and so of whose replicas are to be restored elsewhere. */
export class Roll {
  /** Wall-clock time, so that it means the same to the next auditor. One that a jump leaves in the future is reset. */
  private readonly awaySinceMs = new Map<string, number>();
  private readonly reliefs = new Map<string, Relief>();

  constructor(
    private readonly bookies: BookieDirectory,
    private readonly clock: Clock,
    private readonly graceMs: number,
  ) {}

  /** Goes on from where the last auditor was. */
  resume({ evacuations }: AuditReport): void {
    for (const [id, { awaySinceMs, ledgersMoved = 0, bytesCopied }] of Object.entries(evacuations)) {
      if (awaySinceMs !== null) this.awaySinceMs.set(id, awaySinceMs);
      const relief = this.reliefOf(id);
      relief.ledgersMoved += ledgersMoved;
      relief.bytesCopied += bytesCopied;
    }
  }

  call(): void {
    const all = this.bookies.all();
    const nowMs = this.clock.now();
    for (const [id, { live }] of all)
      if (!live) this.awaySinceMs.set(id, Math.min(this.awaySinceMs.get(id) ?? nowMs, nowMs));
    for (const id of this.awaySinceMs.keys())
      if (!all.has(id) || all.get(id)?.live) this.awaySinceMs.delete(id);
    for (const id of this.reliefs.keys()) if (!all.has(id) || !this.isLeaving(id)) this.reliefs.delete(id);
  }

  awaySince(bookieId: string): number | undefined {
    return this.awaySinceMs.get(bookieId);
  }

  /** When the grace of an active bookie that is away ends. One whose address has passed to another has none. */
  graceEndOf(bookieId: string): number | undefined {
    const all = this.bookies.all();
    const sinceMs = this.awaySinceMs.get(bookieId);
    if (sinceMs === undefined || all.get(bookieId)?.state !== 'active') return undefined;
    return isSuperseded(all, bookieId) ? sinceMs : sinceMs + this.graceMs;
  }

  /** Whether ledgers are to do without it. */
  isLeaving(bookieId: string): boolean {
    const bookie = this.bookies.all().get(bookieId);
    if (bookie?.state !== 'active') return true;
    return !bookie.live && (this.graceEndOf(bookieId) ?? Infinity) <= this.clock.now();
  }

  /** Since it began to leave. The caller adds to it. */
  reliefOf(bookieId: string): Relief {
    const relief = this.reliefs.get(bookieId) ?? { ledgersMoved: 0, bytesCopied: 0 };
    this.reliefs.set(bookieId, relief);
    return relief;
  }
}
