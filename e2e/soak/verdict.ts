const KIB = 1024;
const MIB = 1024 * KIB;

/** By how much a measure may be higher in the late window than in the early one. */
export const TOLERANCES = {
  residentBytes: 32 * MIB,
  heapBytes: MIB,
  /** It includes code. */
  threadHeapBytes: 4 * MIB,
  bufferBytes: 4 * MIB,
  openFiles: 8,
  threads: 2,
  keys: 20,
  databaseBytes: 2 * MIB,
  /** More than one segment, since space is taken and returned in those. */
  ledgerBytes: 96 * MIB,
  manifestBytes: 4 * KIB,
  tableBytes: 16 * MIB,
  tableFiles: 40,
} as const;

const DONE_SHARE_MIN = 0.8;
const FAILED_SHARE_MAX = 0.01;
const WINDOW_SAMPLES_MIN = 10;

export type Measure = keyof typeof TOLERANCES;

export interface Reading {
  /** A process, a prefix of keys or a directory. */
  readonly subject: string;
  readonly measure: Measure;
  readonly value: number;
}

export interface Sample {
  readonly atMs: number;
  readonly readings: readonly Reading[];
}

/** What a run saw. */
export interface Observations {
  readonly durationMs: number;
  readonly samples: readonly Sample[];
  readonly plannedCycles: number;
  /** How many cycles of each activity went through. */
  readonly done: Readonly<Record<string, number>>;
  readonly failures: readonly string[];
  readonly steady: { readonly sent: number; readonly received: number };
  readonly deadProcesses: readonly string[];
  /** The keys and files of deleted things that were still there at the end. */
  readonly leftovers: readonly string[];
}

export interface Trend {
  readonly subject: string;
  readonly measure: Measure;
  readonly early: number;
  readonly late: number;
  readonly hasGrown: boolean;
}

export interface Verdict {
  readonly trends: readonly Trend[];
  /** None if the run has passed. */
  readonly problems: readonly string[];
}

/** The first quarter is for warming up. The second is compared with the last. */
export function judge(seen: Observations): Verdict {
  const quarter = (index: number): Sample[] =>
    seen.samples.filter(({ atMs }) => Math.floor((4 * atMs) / seen.durationMs) === index);
  const [early, late] = [quarter(1), quarter(3)];
  const hasSamples = Math.min(early.length, late.length) >= WINDOW_SAMPLES_MIN;
  const trends = hasSamples ? trendsBetween(early, late) : [];
  return {
    trends,
    problems: [
      ...seen.deadProcesses.map((name) => `${name} died`),
      ...(hasSamples ? [] : [`a window has fewer than ${WINDOW_SAMPLES_MIN} samples`]),
      ...shortfallsOf(seen),
      ...trends.filter((trend) => trend.hasGrown).map((trend) => `${trend.subject} ${trend.measure} grew`),
      ...seen.leftovers.map((leftover) => `${leftover} was left behind`),
    ],
  };
}

export function cyclesDone({ done }: Pick<Observations, 'done'>): number {
  return Object.values(done).reduce((sum, count) => sum + count, 0);
}

function shortfallsOf(seen: Observations): string[] {
  const { plannedCycles, failures, steady } = seen;
  const done = cyclesDone(seen);
  const idle = Object.keys(seen.done).filter((activity) => seen.done[activity] === 0);
  return [
    done < DONE_SHARE_MIN * plannedCycles && `only ${done} of ${plannedCycles} cycles were done`,
    failures.length > FAILED_SHARE_MAX * plannedCycles && `${failures.length} cycles or sends failed`,
    idle.length > 0 && `never done: ${idle.join(', ')}`,
    (steady.sent === 0 || steady.received < steady.sent) &&
      `the steady flow delivered ${steady.received} of ${steady.sent} messages`,
  ].filter((problem) => problem !== false);
}

function trendsBetween(earlySamples: readonly Sample[], lateSamples: readonly Sample[]): Trend[] {
  const readings = [...earlySamples, ...lateSamples].flatMap((sample) => sample.readings);
  const series = new Map(readings.map((reading) => [`${reading.subject} ${reading.measure}`, reading]));
  return [...series.values()].map((reading) => {
    const { subject, measure } = reading;
    const [early, late] = [floorOf(earlySamples, reading), floorOf(lateSamples, reading)];
    return { subject, measure, early, late, hasGrown: late - early > TOLERANCES[measure] };
  });
}

/**
 * The tenth percentile. Work in progress and the teeth of a saw come on top of it, and a leak lifts it. A prefix
 * without keys has no reading, which counts as 0.
 */
function floorOf(samples: readonly Sample[], { subject, measure }: Reading): number {
  const values = samples.map(
    ({ readings }) =>
      readings.find((each) => each.subject === subject && each.measure === measure)?.value ?? 0,
  );
  return values.sort((a, b) => a - b)[Math.floor(values.length / 10)] ?? 0;
}
