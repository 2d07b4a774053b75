import type { Bundle, SplitBundleRequest } from '@geminga/client/admin';
import { HASH_MAX, notImplemented } from '@geminga/protocol';
import { type Command, InvalidArgumentError, Option } from 'commander';
import { names, table } from './format.ts';
import { commaList, type Invocation, perform, unsupported } from './verb.ts';

const ALGORITHMS = [
  'range_equally_divide',
  'topic_count_equally_divide',
  'specified_positions_divide',
  'flow_or_qps_equally_divide',
] as const;

interface SplitFlags {
  readonly bundle?: string;
  readonly unload?: true;
  readonly splitAlgorithmName?: (typeof ALGORITHMS)[number];
  readonly splitBoundaries?: number[];
  readonly topic?: string;
}

export function addBundleVerbs(group: Command): void {
  perform(
    group.command('bundles <tenant/namespace>').description('List the boundaries of its bundles'),
    async ({ admin, name }) => {
      const { boundaries } = await admin.getNamespace({ namespace: name });
      return { boundaries, numBundles: boundaries.length - 1 };
    },
    ({ boundaries }) => names(boundaries),
  );

  perform(
    group
      .command('bundle-dump <tenant/namespace>')
      .description("Show each bundle's range, broker and topic count")
      .option('--sorted', 'In the order of their ranges, instead of broker by broker'),
    async ({ admin, name, flags }: Invocation<{ sorted?: true }>) => {
      const { bundles } = await admin.listBundles({ namespace: name });
      const byBroker = (one: Bundle, other: Bundle): number =>
        (one.broker ?? '').localeCompare(other.broker ?? '', 'en', { numeric: true });
      return { bundles: flags.sorted ? bundles : bundles.toSorted(byBroker) };
    },
    showBundles,
  );

  perform(
    group
      .command('unload <tenant/namespace>')
      .description('Hand its bundles over, and wait until they are served again')
      .option('-b, --bundle <range>', 'Only this one, such as 0x00000000_0x10000000')
      .option('-d, --destinationBroker <id>', 'To this broker, instead of where the leader chooses')
      .addOption(new Option('--destination-broker <id>').hideHelp()),
    ({ admin, name, flags }: Invocation<{ bundle?: string; destinationBroker?: string }>) =>
      admin.unloadNamespace({
        namespace: name,
        bundle: flags.bundle,
        destinationBroker: flags.destinationBroker,
      }),
    showBundles,
  );

  perform(
    group
      .command('split-bundle <tenant/namespace>')
      .description('Cut a bundle in parts, by default at the middle of its range')
      .option('-b, --bundle <range>', 'The bundle')
      .option('-u, --unload', 'Let the leader place the parts, instead of keeping them on their broker')
      .addOption(new Option('--split-algorithm-name <name>', 'How to cut (-san)').choices(ALGORITHMS))
      .option('--split-boundaries <hashes>', 'Cut at these hashes (-sb)', parseHashes)
      .addOption(
        new Option('--topic <topic>', 'Give this topic a bundle to itself').conflicts('splitAlgorithmName'),
      )
      .addOption(unsupported('--bundle-type <type>', 'choosing a bundle by its type')),
    ({ admin, name, flags }: Invocation<SplitFlags>) => admin.splitBundle(toSplitRequest(name, flags)),
    showBundles,
  );
}

function showBundles({ bundles }: { readonly bundles: readonly Bundle[] }): string[] {
  return table(bundles, {
    RANGE: (row) => row.range,
    BROKER: (row) => row.broker,
    TOPICS: (row) => row.topics,
  });
}

function toSplitRequest(namespace: string, flags: SplitFlags): SplitBundleRequest {
  const { bundle, unload, splitAlgorithmName: algorithm, splitBoundaries: positions, topic } = flags;
  if (algorithm === 'flow_or_qps_equally_divide') {
    throw notImplemented('splitting by traffic on request; the leader does that to a hot bundle by itself');
  }
  if (algorithm && (algorithm === 'specified_positions_divide') !== (positions !== undefined)) {
    throw new Error('--split-boundaries and specified_positions_divide go together');
  }
  const byTopicCount = algorithm === 'topic_count_equally_divide';
  return { namespace, bundle, unload, positions, byTopicCount, aroundTopic: topic };
}

function parseHashes(text: string, earlier: readonly number[] = []): number[] {
  const hashes = commaList(text).map((item) => (/^(\d+|0x[\da-f]+)$/i.test(item) ? Number(item) : NaN));
  if (hashes.length > 0 && hashes.every((hash) => hash <= HASH_MAX)) return [...earlier, ...hashes];
  throw new InvalidArgumentError('It must be 32-bit hashes, such as 0x08000000, with commas between.');
}
