import { resolve } from 'node:path';
import { TABLE_FORMATS, type TableFormat } from '@geminga/protocol';
import { duration, within } from '@geminga/runtime/settings';
import { Command, InvalidArgumentError, Option } from 'commander';
import { GROUPS, SCENARIOS, type ScenarioName } from './benchmark.ts';
import { ENTRIES } from './comparison/entrants.ts';
import { WORKLOADS } from './comparison/workloads.ts';

const GROUP_NAMES = Object.keys(GROUPS);
const IDLE = within(duration, '0s', '1h');

export interface Options {
  readonly only: readonly (ScenarioName | keyof typeof GROUPS)[];
  readonly dir?: string;
  readonly against?: string;
  readonly scale: number;
  readonly rounds: number;
  readonly idle: number;
  readonly python?: string;
  readonly entrants?: readonly string[];
  readonly workloads?: readonly string[];
  readonly format?: TableFormat;
}

/** Exits on a bad flag, and on `--help`. */
export function parseOptions(): Options {
  return new Command('npm run bench --')
    .description('Measure Geminga against its speed targets, each beside its baseline')
    .addOption(
      new Option('--only <scenario...>', 'The scenarios to run, or groups of them')
        .choices([...GROUP_NAMES, ...Object.keys(SCENARIOS)])
        // Kubernetes is someone's cluster, so it has to be asked for.
        .default(
          GROUP_NAMES.filter((name) => name !== 'kubernetes'),
          'all groups but kubernetes',
        ),
    )
    .addOption(
      new Option('--entrants <entrant...>', 'Who takes part in the comparison (default: all)').choices(
        Object.keys(ENTRIES),
      ),
    )
    .addOption(
      new Option('--workloads <workload...>', 'What one-node and three-replicas run (default: all)').choices(
        Object.keys(WORKLOADS),
      ),
    )
    .addOption(
      new Option('--format <format>', "That of the lakehouse scenarios' tables (default: iceberg)").choices(
        TABLE_FORMATS,
      ),
    )
    .option('--dir <dir>', 'A directory on the disk to measure (default: bench-results)', parsePath)
    .option(
      '--against <script>',
      "For cpu-change and the two metrics-cost scenarios: another build's dist/lib/main.js",
      parsePath,
    )
    .option('--scale <fraction>', 'Shrinks every size and count', parseScale, 1)
    .option('--rounds <count>', 'The rounds that follow the warm-up', parseRounds, 5)
    .addOption(
      new Option('--idle <duration>', 'How long a server rests before it counts as idle')
        .argParser((text) => IDLE.parse(text) ?? refuse(IDLE.expected))
        .default(20_000, '20s'),
    )
    .option('--python <program>', "A Python that has Pulsar's client (default: the one in .tools)")
    .parse()
    .opts<Options>();
}

export function scenariosIn(only: Options['only']): Set<ScenarioName> {
  const groups: Partial<Record<string, object>> = GROUPS;
  return new Set(only.flatMap((name) => Object.keys(groups[name] ?? { [name]: true }) as ScenarioName[]));
}

/** npm runs scripts at the root, and says where it was called from. */
function parsePath(text: string): string {
  return resolve(process.env.INIT_CWD ?? '', text);
}

function parseScale(text: string): number {
  const scale = Number(text);
  return scale > 0 && scale <= 1 ? scale : refuse('above 0, and at most 1');
}

function parseRounds(text: string): number {
  const rounds = Number(text);
  return Number.isInteger(rounds) && rounds >= 1 && rounds <= 100
    ? rounds
    : refuse('a whole number from 1 to 100');
}

function refuse(expected: string): never {
  throw new InvalidArgumentError(`It must be ${expected}.`);
}
