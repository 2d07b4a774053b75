import { readFileSync } from 'node:fs';
import { ROOT } from './cli.ts';

export interface Family {
  readonly type: string;
  /** Without `le`. */
  readonly labels: Set<string>;
}

/** What these servers have at `/metrics`, together. */
export async function scrapeMetrics(...httpUrls: string[]) {
  const families = new Map<string, Family>();
  const samples: { name: string; labels: Record<string, string>; value: number }[] = [];
  for (const url of httpUrls) {
    let family: Family | undefined;
    for (const line of (await (await fetch(`${url}/metrics`)).text()).split('\n')) {
      const [, declared, type] = /^# TYPE (\w+) (\w+)$/.exec(line) ?? [];
      if (declared)
        families.set(declared, (family = families.get(declared) ?? { type: type!, labels: new Set() }));
      const [, name, pairs = '', value] = /^(\w+)(\{.*\})? (\S+)$/.exec(line) ?? [];
      if (!name) continue;
      const labels = Object.fromEntries(
        [...pairs.matchAll(/(\w+)=("(?:[^"\\]|\\.)*")/g)].map(([, key, text]) => [key!, JSON.parse(text!)]),
      );
      for (const label of Object.keys(labels)) if (label !== 'le') family!.labels.add(label);
      samples.push({ name, labels, value: Number(value) });
    }
  }
  return {
    families,
    /** Undefined if no sample has this name and these labels. */
    sumOf: (name: string, labels: Record<string, string> = {}) => {
      const found = samples.filter(
        (each) =>
          each.name === name && Object.entries(labels).every(([key, value]) => each.labels[key] === value),
      );
      return found.length > 0 ? found.reduce((sum, { value }) => sum + value, 0) : undefined;
    },
  };
}

/** The rows of a page's tables that begin with a metric, its type and its labels. */
export function documentedMetrics(page: string) {
  const rows = readFileSync(`${ROOT}docs/${page}`, 'utf8').matchAll(
    /^\| `(\w+)` +\| (counter|gauge|histogram) +\|([^|]*)\|/gim,
  );
  return new Map<string, Family>(
    [...rows].map(([, name, type, labels]) => [
      name!,
      {
        type: type!.toLowerCase(),
        labels: new Set([...labels!.matchAll(/`(\w+)`/g)].map(([, label]) => label!)),
      },
    ]),
  );
}

/** Where a page is wrong. A metric that has no sample at the moment cannot show its labels. */
export function mismatchesOf(
  documented: Map<string, Family>,
  { families, sumOf }: Awaited<ReturnType<typeof scrapeMetrics>>,
) {
  const shown = ({ type, labels }: Family) => `a ${type} by [${[...labels].sort().join(', ')}]`;
  return [...documented].flatMap(([name, written]) => {
    const served = families.get(name);
    if (!served) return [`${name} is not served`];
    const hasSamples = (sumOf(name) ?? sumOf(`${name}_count`)) !== undefined;
    const found = shown(hasSamples ? served : { ...served, labels: written.labels });
    return found === shown(written) ? [] : [`${name} is ${found}, not ${shown(written)}`];
  });
}
