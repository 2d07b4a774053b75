import type { Broker, Bundle } from '@geminga/protocol/admin';
import { type KeyboardEvent, type ReactNode, useId, useState } from 'react';
import { SLOW_MS, useAdmin } from '../../api/queries.ts';
import { byteRate, count, counted, rate } from '../../text/format.ts';
import { Action } from '../../ui/action.tsx';
import { Facts } from '../../ui/figures.tsx';
import { Loaded } from '../../ui/loaded.tsx';
import { colourProperty } from '../../ui/swatch.tsx';
import { Name, NameLink } from '../../ui/text.tsx';
import { SplitDialog, UnloadDialog } from './bundle-dialogs.tsx';

const HASHES = 2 ** 32;

interface MapProps {
  readonly namespace: string;
  readonly brokers: readonly Broker[];
}

export function BundleMap({ namespace, brokers }: MapProps): ReactNode {
  const listed = useAdmin('listBundles', { namespace }, SLOW_MS);
  // A hash and not a range, so that the choice outlives a split.
  const [chosenHash, setChosenHash] = useState<number>();
  return (
    <div className="item">
      <h3>
        <NameLink kind="namespace" name={namespace} />
      </h3>
      <Loaded query={listed} what="its bundles">
        {({ bundles }) => {
          const chosen = bundles.findLast((bundle) => boundsOf(bundle).from <= (chosenHash ?? -1));
          return (
            <>
              <Strip
                namespace={namespace}
                brokers={brokers}
                bundles={bundles}
                chosen={chosen}
                onChoose={(bundle) => setChosenHash(boundsOf(bundle).from)}
              />
              {chosen && <ChosenBundle namespace={namespace} brokers={brokers} bundle={chosen} />}
            </>
          );
        }}
      </Loaded>
    </div>
  );
}

interface StripProps extends MapProps {
  readonly bundles: readonly Bundle[];
  readonly chosen: Bundle | undefined;
  readonly onChoose: (bundle: Bundle) => void;
}

/** One stop for the Tab key, however many bundles it has. The arrows move within it. */
function Strip({ namespace, brokers, bundles, chosen, onChoose }: StripProps): ReactNode {
  const id = useId();
  const rateOf = ({ load }: Bundle): number => load?.messagesPerSecond ?? 0;
  const busiest = Math.max(1, ...bundles.map(rateOf));

  function move(event: KeyboardEvent): void {
    const at = chosen ? bundles.indexOf(chosen) : -1;
    const targets: Partial<Record<string, number>> = {
      ArrowLeft: Math.max(0, at - 1),
      ArrowRight: at + 1,
      Home: 0,
      End: bundles.length - 1,
    };
    const target = bundles[targets[event.key] ?? -1];
    if (!target || event.altKey || event.metaKey) return;
    event.preventDefault();
    onChoose(target);
    document.getElementById(id + target.range)?.scrollIntoView({ block: 'nearest', inline: 'nearest' });
  }

  return (
    <>
      <div
        className="strip"
        role="listbox"
        tabIndex={0}
        aria-label={`Bundles of ${namespace}`}
        aria-orientation="horizontal"
        aria-activedescendant={chosen && id + chosen.range}
        onKeyDown={move}
      >
        {bundles.map((bundle) => {
          const { from, to } = boundsOf(bundle);
          const owner = brokers.findIndex((broker) => broker.id === bundle.broker);
          const summary = `${bundle.range}: ${bundle.broker ?? 'no owner'}, ${counted(bundle.topics, 'topic')}, ${rate(rateOf(bundle))}`;
          return (
            <div
              key={bundle.range}
              id={id + bundle.range}
              role="option"
              aria-selected={bundle === chosen}
              aria-label={summary}
              title={summary}
              className={owner < 0 ? 'unowned' : undefined}
              style={{
                width: `${((to - from) / HASHES) * 100}%`,
                color: owner < 0 ? undefined : `var(${colourProperty(owner)})`,
              }}
              onClick={() => onChoose(bundle)}
            >
              <span style={{ height: `${(rateOf(bundle) / busiest) * 100}%` }} />
            </div>
          );
        })}
      </div>
      <div className="ruler">
        <span>0x00000000</span>
        <span>
          {counted(bundles.length, 'bundle')},{' '}
          {rate(bundles.reduce((sum, bundle) => sum + rateOf(bundle), 0))}
        </span>
        <span>0xffffffff</span>
      </div>
    </>
  );
}

function ChosenBundle({ namespace, brokers, bundle }: MapProps & { bundle: Bundle }): ReactNode {
  const { range, broker, topics, load } = bundle;
  return (
    <div className="chosen" role="group" aria-label={`The chosen bundle of ${namespace}`}>
      <Facts
        facts={{
          Range: <code>{range}</code>,
          Broker: broker === undefined ? 'none until it is used' : <Name>{broker}</Name>,
          Topics: count(topics),
          Messages: load && rate(load.messagesPerSecond),
          Bytes: load && byteRate(load.bytesPerSecond),
        }}
      />
      <div className="buttons">
        <Action label="Unload…">
          {(close) => (
            <UnloadDialog namespace={namespace} bundle={bundle} brokers={brokers} onClose={close} />
          )}
        </Action>
        <Action label="Split…">
          {(close) => <SplitDialog namespace={namespace} bundle={bundle} onClose={close} />}
        </Action>
      </div>
    </div>
  );
}

function boundsOf({ range }: Bundle): { from: number; to: number } {
  const [from = 0, to = 0] = range.split('_').map(Number);
  return { from, to };
}
