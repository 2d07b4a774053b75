import type { Argument, Command, Option } from 'commander';
import { choicesOf } from '../flag-choices.ts';
import { flagIn, nextArgument, type Place, placeAfter } from './place.ts';

export interface Candidate {
  readonly text: string;
  readonly description?: string | undefined;
  /** More follows in the same word, as after `TENANT/`. */
  readonly isPartial?: boolean;
}

export interface Offer {
  /** The start of the word that is not the value's, as in `--flag=`. */
  readonly lead: string;
  /** Paths are left to the shell. */
  readonly candidates: readonly Candidate[] | 'files' | 'directories';
}

export type NameKind = 'cluster' | 'tenant' | 'namespace' | 'topic' | 'subscription' | 'bookie';
export type NameSource = (kind: NameKind, typed: string, place: Place) => Promise<readonly Candidate[]>;

type Kind = NameKind | 'files' | 'directories';

/** By an argument's name, or a flag's placeholder. So a new command is completed if it uses the same words. */
const KINDS = new Map<string, Kind>([
  ['cluster', 'cluster'],
  ['tenant', 'tenant'],
  ['tenant/namespace', 'namespace'],
  ['topic', 'topic'],
  ['topics', 'topic'],
  ['bookie', 'bookie'],
  ['file', 'files'],
  ['files', 'files'],
  ['path', 'files'],
  ['dir', 'directories'],
]);
const SUBSCRIPTION_FLAGS = ['--subscription', '--subscription-name'];

/** What may stand for the last of the words, which follow `geminga`. */
export async function offerFor(
  program: Command,
  words: readonly string[],
  names: NameSource,
): Promise<Offer> {
  const word = words.at(-1) ?? '';
  const place = placeAfter(program, words.slice(0, -1));
  const { command, awaited, takesFlags } = place;
  const among = (all: Offer['candidates'], lead = ''): Offer => ({
    lead,
    candidates: typeof all === 'string' ? all : all.filter(({ text }) => (lead + text).startsWith(word)),
  });
  const valuesOf = async (slot: Option | Argument, typed: string): Promise<Offer['candidates']> => {
    const kind = kindOf(slot);
    if (kind === undefined) return choicesOf(slot).map((text) => ({ text }));
    return kind === 'files' || kind === 'directories' ? kind : names(kind, typed, place);
  };

  const isFlag = takesFlags && word.startsWith('-');
  if (awaited && (awaited.required || !isFlag)) return among(await valuesOf(awaited, word));
  if (isFlag) {
    const { option, value } = word.startsWith('--') ? flagIn(word, place.options) : {};
    if (!option || value === undefined) return among(flagsOf(place));
    return among(await valuesOf(option, value), word.slice(0, word.length - value.length));
  }
  if (command.commands.length > 0) return among(place.operands.length > 0 ? [] : verbsOf(command, word));
  const argument = nextArgument(place);
  if (!argument) return among(takesFlags ? flagsOf(place) : []);
  const values = await valuesOf(argument, word);
  // Such a name would be taken for a flag.
  return among(
    typeof values === 'string' ? values : values.filter(({ text }) => !takesFlags || !text.startsWith('-')),
  );
}

function kindOf(slot: Option | Argument): Kind | undefined {
  if (!('flags' in slot)) return KINDS.get(slot.name());
  if (SUBSCRIPTION_FLAGS.includes(slot.long ?? '')) return 'subscription';
  return KINDS.get(/[<[](.*)[>\]]/.exec(slot.flags)?.[1] ?? '');
}

/** An alias is offered only where no name fits, so that the list has each verb once. */
function verbsOf(group: Command, typed: string): Candidate[] {
  return group
    .createHelp()
    .visibleCommands(group)
    .map((verb) => ({
      text: [verb.name(), ...verb.aliases()].find((name) => name.startsWith(typed)) ?? verb.name(),
      description: verb.description(),
    }));
}

function flagsOf({ command, options }: Place): Candidate[] {
  const visible = new Set([
    ...options.filter(({ hidden }) => !hidden),
    ...command.createHelp().visibleOptions(command),
  ]);
  return [...visible].map(({ long, short = '', description }) => ({ text: long ?? short, description }));
}
