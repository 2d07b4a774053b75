import { isInService, type KnownBookie } from '../bookies.ts';
import type { AuditContext } from './context.ts';
import {
  type AuditReport,
  auditReports,
  basisOf,
  EMPTY_REPORT,
  type Evacuation,
  REPORT_ID,
} from './report.ts';
import { Survey } from './survey.ts';

/** While anything is amiss, this is how progress gets counted, and how a spare that was out of reach is found. */
const UNSETTLED_INTERVAL_MS = 5000;

/** Decides when ledgers are surveyed and how deeply, and publishes what was found. */
export class Surveyor {
  /** By bookie, its `conditionOf` when its holdings were last checked. A new auditor trusts none. */
  private readonly checked = new Map<string, string>();
  private conditions = '';
  private hasResumed = false;

  constructor(
    private readonly context: AuditContext,
    private readonly reasonFor: (ledgerId: number) => string | undefined,
  ) {}

  /** Takes in the directory, and returns whether it has changed in a way that matters to repair. */
  observe(): boolean {
    const all = this.context.bookies.all();
    this.context.roll.call();
    for (const [id, condition] of this.checked) {
      const bookie = all.get(id);
      if (!bookie || conditionOf(bookie) !== condition) this.checked.delete(id);
    }
    const before = this.conditions;
    this.conditions = [...all].map(([id, bookie]) => `${id} ${conditionOf(bookie)}`).join();
    return this.conditions !== before;
  }

  /** Has the next survey check every replica. */
  doubtAll(): void {
    this.checked.clear();
  }

  /** Resolves with how soon it is worth running again. */
  async run(): Promise<number> {
    const { metadata, bookies, clock, roll } = this.context;
    const stored = await auditReports.get(metadata, REPORT_ID);
    if (stored && !this.hasResumed) roll.resume(stored.value);
    this.hasResumed = true;
    this.observe();

    const startMs = clock.now();
    const basis = basisOf(bookies.all());
    const doubted = new Map(
      [...bookies.all()]
        .filter(([id, bookie]) => isInService(bookie) && !this.checked.has(id))
        .map(([id, bookie]) => [id, conditionOf(bookie)]),
    );
    const survey = new Survey(this.context, new Set(doubted.keys()), this.reasonFor);
    await survey.run();
    const { failures } = survey.inventory;
    for (const [id, condition] of doubted) if (!failures.has(id)) this.checked.set(id, condition);

    const report: AuditReport = {
      basis: [...doubted.keys()].some((id) => failures.has(id)) ? null : basis,
      underReplicatedLedgers: survey.underReplicatedCount,
      evacuations: this.evacuationsIn(survey),
    };
    if (JSON.stringify(report) !== JSON.stringify(stored?.value ?? EMPTY_REPORT)) {
      const { applied } = await metadata.transact(
        [auditReports.at(REPORT_ID, stored?.revision ?? 0)],
        [auditReports.put(REPORT_ID, report)],
      );
      if (!applied) return 0;
    }
    return this.nextInMs(report, startMs);
  }

  private evacuationsIn({ tallies }: Survey): Record<string, Evacuation> {
    const { bookies, roll } = this.context;
    const ids = [...bookies.all()]
      .filter(([, { state, live }]) => state === 'draining' || !live)
      .map(([id]) => id);
    return Object.fromEntries(
      ids.sort().map((id) => [
        id,
        {
          awaySinceMs: roll.awaySince(id) ?? null,
          repairAtMs: roll.graceEndOf(id) ?? null,
          ledgersLeft: tallies.get(id)?.ledgerCount ?? 0,
          ...roll.reliefOf(id),
          blockers: tallies.get(id)?.blockers ?? [],
        },
      ]),
    );
  }

  private nextInMs({ basis, underReplicatedLedgers, evacuations }: AuditReport, startMs: number): number {
    const { bookies, clock } = this.context;
    const isLeaving = [...bookies.all().values()].some(
      ({ state, live }) => state === 'draining' || (state === 'active' && !live),
    );
    const graceEnds = Object.values(evacuations).map(({ repairAtMs }) => repairAtMs ?? 0);
    return Math.min(
      basis === null || underReplicatedLedgers > 0 || isLeaving ? UNSETTLED_INTERVAL_MS : Infinity,
      ...graceEnds.filter((atMs) => atMs > startMs).map((atMs) => atMs - clock.now()),
    );
  }
}

/** Whenever this changes, a bookie may have missed or lost entries. */
function conditionOf({ state, writtenOff, live, revision = 0, registration = 0 }: KnownBookie): string {
  return live
    ? [state, revision, registration, live.damageCount, live.writable, live.refusesAppends].join(':')
    : `${state}${writtenOff ? ', written off' : ''}`;
}
