import { escapeControls, quote } from '@geminga/protocol';
import type { Finding, Remedy, SubscriptionExplanation, TopicExplanation } from '@geminga/protocol/admin';
import { Help } from 'commander';
import { bytes, sections } from '../admin/format.ts';

export interface Layout {
  readonly width: number;
  /** Flags to give every command, already quoted. */
  readonly accessWords: readonly string[];
  /** The only one that was asked about. */
  readonly subscription: string | undefined;
}

const STATES = { stuck: 'STUCK', waiting: 'waiting', moving: 'moving', caught_up: 'caught up' };
/** A tenant, a namespace or a cluster whose name begins with a dash. */
const AFTER_THE_FLAGS = / -- -[\w=:./-]*$/;
const wrapper = Object.assign(new Help(), { minWidthToWrap: 1 });

export function layOut(explanation: TopicExplanation, layout: Layout): string[] {
  const { topic, partitions, subscriptions, omittedSubscriptions, storage, publishing, unanswered } =
    explanation;
  const line = (text: string): string[] => wrap(text, '', layout);
  const section = (heading: string, findings: readonly Finding[]): string[] => [
    ...line(heading),
    ...sections(...findings.map((finding) => findingLines(finding, layout))),
  ];
  const title = line(
    partitions > 0 ? `${topic}, with ${counted(partitions, 'partition', 'partitions')}` : topic,
  );
  const silence = unanswered.length > 0 ? section('NOT ANSWERING', unanswered) : [];
  const isAllSilent =
    unanswered.reduce((sum, each) => sum + Math.max(1, each.partitionCount), 0) >= Math.max(1, partitions);
  if (isAllSilent) return sections(title, silence);

  return sections(
    title,
    silence,
    ...subscriptions.map((each) => section(headingOf(each), each.findings)),
    subscriptions.length === 0 ? line('It has no subscriptions.') : [],
    omittedSubscriptions > 0
      ? line(
          `Not shown: ${counted(omittedSubscriptions, 'subscription', 'subscriptions')}, no worse off. Name one with -s.`,
        )
      : [],
    section(storageHeading(explanation, layout), storage),
    section(`Producers: ${publishing.length > 0 ? 'HELD BACK' : 'nothing holds them back'}`, publishing),
  );
}

function headingOf({ name, state, backlogEntries }: SubscriptionExplanation): string {
  const backlog =
    backlogEntries > 0 ? `, with a backlog of ${counted(backlogEntries, 'entry', 'entries')}` : '';
  return `Subscription ${quote(name)}: ${STATES[state]}${backlog}`;
}

function storageHeading({ topic, storedBytes, storage }: TopicExplanation, { subscription }: Layout): string {
  if (topic.startsWith('non-persistent:')) return 'Storage: none, since the topic is non-persistent';
  const stored = `Storage: ${bytes(storedBytes)} on the bookies`;
  if (subscription !== undefined && storage.length === 0)
    return `${stored}, of which this subscription holds none`;
  return storage.length > 1 ? `${stored}. Several of these can hold the same bytes` : stored;
}

function findingLines({ text, remedies }: Finding, layout: Layout): string[] {
  return [...wrap(text, '  ', layout), ...remedies.flatMap((remedy) => remedyLines(remedy, layout))];
}

/** A command stays on one line, however long, so that it can be copied. */
function remedyLines({ text, command, discards }: Remedy, layout: Layout): string[] {
  const advice = wrap(discards ? `DISCARDS MESSAGES: ${text}` : text, '  - ', layout);
  if (command === undefined) return advice;
  const [end = ''] = AFTER_THE_FLAGS.exec(command) ?? [];
  const whole = [command.slice(0, command.length - end.length), ...layout.accessWords].join(' ') + end;
  return [...advice, `      ${escapeControls(whole)}`];
}

function wrap(text: string, lead: string, { width }: Layout): string[] {
  return wrapper
    .boxWrap(escapeControls(text), width - lead.length)
    .split('\n')
    .map((line, index) => (index === 0 ? lead : ' '.repeat(lead.length)) + line);
}

function counted(count: number, singular: string, plural: string): string {
  return `${count.toLocaleString('en-US')} ${count === 1 ? singular : plural}`;
}
