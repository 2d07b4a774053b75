import { partitionName, type TopicName } from '@geminga/protocol';
import type { Finding, Remedy, SubscriptionExplanation, TopicExplanation } from '@geminga/protocol/admin';
import { widened } from './commands.ts';
import { FINDINGS_MAX, SUBSCRIPTIONS_MAX, type Summary, worstFirst } from './explanation.ts';
import { inOrderOf, largestFirst, PUBLISHING_KINDS, STATES, SUBSCRIPTION_KINDS } from './findings.ts';
import { busyElsewhere, CONSUMERS_LISTED_MAX } from './signs-of-life.ts';
import { list, number, size } from './words.ts';

const PARTITIONS_LISTED_MAX = 100;
const RANGES_NAMED_MAX = 8;
const CONSUMERS_KEPT_MAX = 1000;
/** Not worth saying of some partitions while others have something to report. */
const QUIET_KINDS = new Set(['caught_up', 'ended']);

/** The findings of one kind and subject. The weightiest stands for them all. */
interface Group {
  readonly partitions: number[];
  example: { readonly finding: Finding; readonly partition: number; readonly weight: number };
  bytes: number | undefined;
  isUniform: boolean;
  /** By their texts, in how many partitions each discarding remedy is offered. */
  readonly offers: Map<string, number>;
}

type Groups = Map<string, Group>;

interface Tally {
  /** Here a partition counts as waiting if it is stuck only by consumers in `silent`. */
  summary: Summary;
  readonly working: Set<string>;
  readonly silent: Set<string>;
  readonly groups: Groups;
  /** How many partitions it has a backlog in. */
  behind: number;
}

/** Makes one explanation of those of a topic's partitions. It takes them in any order, and keeps none whole. */
export class Merger {
  private readonly subscriptions = new Map<string, Tally>();
  private readonly storage: Groups = new Map();
  private readonly publishing: Groups = new Map();
  private readonly unanswered: Groups = new Map();
  private storedBytes = 0;
  private omittedSubscriptions = 0;
  /** How many partitions store anything. */
  private storing = 0;

  constructor(
    private readonly topic: TopicName,
    private readonly partitions: number,
  ) {}

  add(partition: number, part: TopicExplanation): void {
    for (const subscription of part.subscriptions) this.addSubscription(partition, subscription);
    for (const section of ['storage', 'publishing', 'unanswered'] as const)
      for (const finding of part[section]) gather(this[section], finding, partition, finding.bytes ?? 0);
    this.storedBytes += part.storedBytes;
    this.storing += Number(part.storage.length > 0);
    this.omittedSubscriptions = Math.max(this.omittedSubscriptions, part.omittedSubscriptions);
  }

  get merged(): TopicExplanation {
    const tallies = [...this.subscriptions.values()]
      .map(judged)
      .sort((one, other) => worstFirst(one.summary, other.summary));
    const listed = tallies.slice(0, SUBSCRIPTIONS_MAX);
    const findingsOf = (groups: Groups): Finding[] =>
      [...groups.values()].map((group) => {
        const subscription = this.subscriptions.get(group.example.finding.subject ?? '');
        return this.findingOf(group, subscription?.behind ?? this.storing);
      });
    return {
      topic: this.topic.full,
      subscriptions: listed.map((tally) => this.subscriptionOf(tally)),
      storage: findingsOf(this.storage).sort(largestFirst).slice(0, FINDINGS_MAX),
      publishing: findingsOf(this.publishing).sort(inOrderOf(PUBLISHING_KINDS)).slice(0, FINDINGS_MAX),
      partitions: this.partitions,
      storedBytes: this.storedBytes,
      omittedSubscriptions: Math.max(this.omittedSubscriptions, tallies.length - listed.length),
      unanswered: findingsOf(this.unanswered),
    };
  }

  private addSubscription(partition: number, { findings, ...own }: SubscriptionExplanation): void {
    const { name, backlogEntries, workingConsumers, silentConsumers } = own;
    const tally = this.subscriptions.get(name) ?? {
      summary: { name, state: 'caught_up', backlogEntries: 0 },
      working: new Set<string>(),
      silent: new Set<string>(),
      groups: new Map<string, Group>(),
      behind: 0,
    };
    this.subscriptions.set(name, tally);
    const { summary, working, silent } = tally;
    const mayBeBusy = silentConsumers.length > 0 && silent.size < CONSUMERS_KEPT_MAX;
    const state = mayBeBusy ? 'waiting' : own.state;
    if (mayBeBusy) for (const id of silentConsumers) silent.add(id);
    if (working.size < CONSUMERS_KEPT_MAX) for (const id of workingConsumers) working.add(id);
    tally.summary = {
      name,
      state: STATES.indexOf(state) < STATES.indexOf(summary.state) ? state : summary.state,
      backlogEntries: summary.backlogEntries + backlogEntries,
    };
    tally.behind += Number(backlogEntries > 0);
    // By its state, and among equals by its backlog.
    const weight = -STATES.indexOf(own.state) - 1 / (2 + backlogEntries);
    for (const finding of findings) gather(tally.groups, finding, partition, weight);
  }

  private subscriptionOf({ summary, groups, behind, working, silent }: Tally): SubscriptionExplanation {
    const all = [...groups.values()].map((group) => this.findingOf(group, behind));
    const findings = summary.state === 'caught_up' ? all : all.filter(({ kind }) => !QUIET_KINDS.has(kind));
    const busy = [...silent].filter((id) => working.has(id)).sort();
    if (busy.length > 0 && summary.state !== 'stuck') findings.push(busyElsewhere(busy));
    return {
      ...summary,
      workingConsumers: [...working].sort().slice(0, CONSUMERS_LISTED_MAX),
      silentConsumers: [...silent]
        .filter((id) => !working.has(id))
        .sort()
        .slice(0, CONSUMERS_LISTED_MAX),
      findings: findings.sort(inOrderOf(SUBSCRIPTION_KINDS)),
    };
  }

  /** `atStake` is how many partitions have something that a remedy for the whole topic would discard. */
  private findingOf({ partitions, example, bytes, isUniform, offers }: Group, atStake: number): Finding {
    const { finding, partition } = example;
    const sorted = partitions.toSorted((one, other) => one - other);
    const total = bytes !== undefined && sorted.length > 1 ? `, ${size(bytes)} in all` : '';
    const lead = `${this.describe(sorted)}${total}`;
    const isSame = isUniform && (bytes === undefined || sorted.length === 1);
    const isAllKnown = this.unanswered.size === 0 && this.omittedSubscriptions === 0;
    const mayDiscardAll = ({ text }: Remedy): boolean => isAllKnown && (offers.get(text) ?? 0) >= atStake;
    return {
      ...finding,
      text: isSame ? `${lead}: ${finding.text}` : `${lead}. In partition ${partition}: ${finding.text}`,
      remedies: finding.remedies.map((each) =>
        sorted.length > 1 ? this.aim(each, partition, mayDiscardAll(each)) : each,
      ),
      bytes,
      partitions: sorted.slice(0, PARTITIONS_LISTED_MAX),
      partitionCount: sorted.length,
    };
  }

  /** What discards is aimed at the whole topic only if it is offered for every partition that would lose by it. */
  private aim(remedy: Remedy, partition: number, mayDiscardAll: boolean): Remedy {
    const { command, discards, text } = remedy;
    const wide = command && widened(command, partitionName(this.topic, partition), this.topic);
    if (!wide) return remedy;
    if (discards && !mayDiscardAll)
      return { ...remedy, text: `${text} This is for partition ${partition} alone.` };
    return { ...remedy, command: wide };
  }

  private describe(sorted: readonly number[]): string {
    if (sorted.length === 1) return `Partition ${sorted.join()}`;
    if (sorted.length === this.partitions) return `All ${number(this.partitions)} partitions`;
    const ranges: { from: number; to: number }[] = [];
    for (const partition of sorted) {
      const last = ranges.at(-1);
      if (last?.to === partition - 1) last.to = partition;
      else ranges.push({ from: partition, to: partition });
    }
    const named = ranges.slice(0, RANGES_NAMED_MAX);
    const unnamed = named.reduce((left, { from, to }) => left - (to - from + 1), sorted.length);
    const words = named.map(({ from, to }) => (from === to ? `${from}` : `${from}-${to}`));
    return `Partitions ${list(words, words.length + unnamed, RANGES_NAMED_MAX)}`;
  }
}

/** It is stuck if a consumer that a partition waits for is at work in no other. */
function judged(tally: Tally): Tally {
  const isStuck = [...tally.silent].some((id) => !tally.working.has(id));
  return isStuck ? { ...tally, summary: { ...tally.summary, state: 'stuck' } } : tally;
}

function gather(groups: Groups, finding: Finding, partition: number, weight: number): void {
  const key = `${finding.kind} ${finding.subject ?? ''}`;
  const own = { finding, partition, weight };
  const group: Group = groups.get(key) ?? {
    partitions: [],
    example: own,
    bytes: undefined,
    isUniform: true,
    offers: new Map(),
  };
  groups.set(key, group);
  const { example, offers } = group;
  group.partitions.push(partition);
  group.isUniform &&= finding.text === example.finding.text;
  if (finding.bytes !== undefined) group.bytes = (group.bytes ?? 0) + finding.bytes;
  for (const { text, discards } of finding.remedies)
    if (discards) offers.set(text, (offers.get(text) ?? 0) + 1);
  if ((weight - example.weight || example.partition - partition) > 0) group.example = own;
}
