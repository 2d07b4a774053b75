import type { Paint } from '../terminal.ts';

/** Its words are ours and ASCII, so a line is as wide as it is long. Users' text goes through `Progress.print`. */
export interface Work {
  readonly label: string;
  /** What is counted, in the plural. */
  readonly unit: string;
  /** When it ends at the latest, counted from its first step. */
  readonly limitMs?: number | undefined;
}

export interface Step {
  /** Undefined while nothing is known. */
  readonly done?: number | undefined;
  readonly total?: number | undefined;
  readonly detail?: string | undefined;
}

export interface Moment extends Step {
  readonly elapsedMs: number;
  readonly perSecond: number | undefined;
}

export interface Look {
  readonly width: number;
  readonly paint: Paint;
  readonly hasUnicode: boolean;
}

const BAR_WIDTH_MIN = 10;
const BAR_WIDTH_MAX = 30;
const GAP = '  ';
/** In which parts give way on a narrow terminal. */
const DROP_ORDER = ['detail', 'bar', 'rate', 'label', 'count', 'time'] as const;

type Parts = Partial<Record<(typeof DROP_ORDER)[number] | 'percent', string | undefined>>;

export function progressLine(work: Work, moment: Moment, look: Look): string {
  const { done, total, detail, elapsedMs, perSecond } = moment;
  const fraction = fractionOf(work, moment);
  const leftMs = leftMsOf(work, moment);
  const parts: Parts = {
    label: work.label,
    bar: fraction === undefined ? undefined : ' '.repeat(BAR_WIDTH_MIN),
    percent: fraction === undefined ? undefined : `${Math.floor(fraction * 100)}%`.padStart(4),
    count:
      done === undefined
        ? undefined
        : `${grouped(done)}${total === undefined ? '' : `/${grouped(total)}`} ${work.unit}`,
    rate:
      perSecond === undefined ? undefined : `${perSecond < 10 ? perSecond.toFixed(1) : grouped(perSecond)}/s`,
    time:
      leftMs === undefined
        ? `${span(Math.floor(elapsedMs / 1000))} so far`
        : `${span(Math.ceil(leftMs / 1000))} left`,
    detail,
  };
  const joined = (): string => Object.values(parts).filter(Boolean).join(GAP);
  for (const name of DROP_ORDER) if (joined().length > look.width) parts[name] = undefined;
  if (fraction === undefined || parts.bar === undefined) return joined().slice(0, look.width);

  // In steps of five, so that it does not twitch as the figures beside it change.
  const spare = Math.floor((look.width - joined().length) / 5) * 5;
  parts.bar = bar(fraction, Math.min(BAR_WIDTH_MIN + spare, BAR_WIDTH_MAX), look);
  return joined();
}

/** By the count or by the time, whichever will end it first. */
function fractionOf({ limitMs }: Work, { done, total, elapsedMs }: Moment): number | undefined {
  const fractions = [
    ...(done === undefined || total === undefined ? [] : [total === 0 ? 1 : done / total]),
    ...(limitMs === undefined ? [] : [elapsedMs / limitMs]),
  ];
  return fractions.length === 0 ? undefined : Math.min(Math.max(...fractions), 1);
}

function leftMsOf({ limitMs = Infinity }: Work, moment: Moment): number | undefined {
  const { done = 0, total = Infinity, elapsedMs, perSecond } = moment;
  const leftMs = Math.min(limitMs - elapsedMs, perSecond ? ((total - done) * 1000) / perSecond : Infinity);
  return leftMs === Infinity ? undefined : Math.max(leftMs, 0);
}

function bar(fraction: number, width: number, { paint, hasUnicode }: Look): string {
  const [full, empty] = hasUnicode ? ['█', '░'] : ['#', '-'];
  const filled = Math.floor(fraction * width);
  return paint('cyan', full.repeat(filled)) + paint('dim', empty.repeat(width - filled));
}

export function grouped(count: number): string {
  return String(Math.round(count)).replace(/\B(?=(\d{3})+$)/g, ',');
}

function span(seconds: number): string {
  const two = (count: number): string => String(count % 60).padStart(2, '0');
  const minutes = Math.floor(seconds / 60);
  if (minutes === 0) return `${seconds}s`;
  return minutes < 60 ? `${minutes}m${two(seconds)}s` : `${Math.floor(minutes / 60)}h${two(minutes)}m`;
}
