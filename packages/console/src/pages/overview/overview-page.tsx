import type { Activity, Bookie, TopicBacklog } from '@geminga/protocol/admin';
import { useQuery, type UseQueryResult } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { call } from '../../api/call.ts';
import { isDenial, LIVE_MS, SLOW_MS, useAdmin } from '../../api/queries.ts';
import { byteRate, bytes, count, counted, duration, NONE, rate } from '../../text/format.ts';
import { Chart } from '../../ui/chart.tsx';
import { Figure, Figures } from '../../ui/figures.tsx';
import { Loaded } from '../../ui/loaded.tsx';
import { Notice } from '../../ui/notice.tsx';
import { Card, Page } from '../../ui/page.tsx';
import { type Column, Table } from '../../ui/table.tsx';
import { Name, NameLink } from '../../ui/text.tsx';
import { BookieState, DiskMeter, RepairNotice } from '../bookies/bookie-parts.tsx';
import { CHARTS } from './charts.ts';
import { extended, type History, totalOf } from './history.ts';

const BACKLOGS_SHOWN = 10;

export function OverviewPage(): ReactNode {
  const history = useHistory();
  return (
    <Page title="Overview">
      <Loaded query={history} what="the cluster's activity">
        {({ latest, points }) => (
          <>
            {latest.silentBrokers.length > 0 && (
              <Notice tone="warn">
                <p>
                  These figures leave out {counted(latest.silentBrokers.length, 'broker')} that did not
                  answer: <Name>{latest.silentBrokers.join(', ')}</Name>.
                </p>
              </Notice>
            )}
            <Headlines latest={latest} points={points} />
            <div className="columns">
              {Object.entries(CHARTS).map(([title, shape]) => (
                <Card key={title} title={title}>
                  <Chart shape={shape} points={points} />
                </Card>
              ))}
              <LargestBacklogs activity={latest} />
              <Disks />
            </div>
          </>
        )}
      </Loaded>
    </Page>
  );
}

/** Brokers give totals. The history is made here, and goes with the tab. */
function useHistory(): UseQueryResult<History> {
  return useQuery({
    queryKey: ['history'],
    async queryFn({ client, queryKey, signal }) {
      const activity = await call('getActivity', {}, signal);
      return extended(client.getQueryData<History>(queryKey), activity, Date.now());
    },
    refetchInterval: ({ state }) => (isDenial(state.error) ? false : LIVE_MS),
  });
}

function Headlines({ latest, points }: History): ReactNode {
  const flow = points.at(-1)?.flow;
  const oldestMs = Math.max(0, ...latest.brokers.map(({ backlogAgeMs }) => backlogAgeMs));
  const shown = (value: number | undefined, format: (value: number) => string): string =>
    value === undefined ? NONE : format(value);
  return (
    <Figures>
      <Figure label="Published" detail={shown(flow?.publishedBytesPerSecond, byteRate)}>
        {shown(flow?.publishedPerSecond, rate)}
      </Figure>
      <Figure label="Delivered" detail={shown(flow?.deliveredBytesPerSecond, byteRate)}>
        {shown(flow?.deliveredPerSecond, rate)}
      </Figure>
      <Figure label="Publish latency, p99" detail={`median ${shown(flow?.publishMedianMs, duration)}`}>
        {shown(flow?.publishP99Ms, duration)}
      </Figure>
      <Figure
        label="Backlog entries"
        detail={`${bytes(totalOf(latest, 'backlogBytes'))}${oldestMs > 0 ? `, oldest ${duration(oldestMs)}` : ''}`}
      >
        {count(totalOf(latest, 'backlogEntries'))}
      </Figure>
      <Figure
        label="Topics in memory"
        detail={`${counted(totalOf(latest, 'producers'), 'producer')}, ${counted(totalOf(latest, 'consumers'), 'consumer')}`}
      >
        {count(totalOf(latest, 'topics'))}
      </Figure>
    </Figures>
  );
}

const BACKLOG_COLUMNS: readonly Column<TopicBacklog>[] = [
  { title: 'Topic', cell: ({ topic }) => <NameLink kind="topic" name={topic} /> },
  { title: 'Subscription', cell: ({ subscription }) => <Name>{subscription}</Name> },
  { title: 'Entries', cell: ({ entries }) => count(entries), isNumber: true },
  { title: 'Oldest', cell: ({ ageMs }) => duration(ageMs), isNumber: true },
];

function LargestBacklogs({ activity }: { activity: Activity }): ReactNode {
  const backlogs = activity.brokers
    .flatMap(({ largestBacklogs }) => largestBacklogs)
    .sort((a, b) => b.entries - a.entries);
  return (
    <Card title="Largest backlogs">
      <Table
        label="Largest backlogs"
        columns={BACKLOG_COLUMNS}
        rows={backlogs.slice(0, BACKLOGS_SHOWN)}
        keyOf={({ topic, subscription }) => `${topic}\n${subscription}`}
        empty="No topic in memory has a backlog."
      />
    </Card>
  );
}

const DISK_COLUMNS: readonly Column<Bookie>[] = [
  { title: 'Bookie', cell: ({ address, id }) => <Name>{address || id}</Name> },
  { title: 'State', cell: (bookie) => <BookieState bookie={bookie} /> },
  { title: 'Used', cell: (bookie) => <DiskMeter bookie={bookie} /> },
  { title: 'Free', cell: ({ running, freeBytes }) => (running ? bytes(freeBytes) : NONE), isNumber: true },
];

function Disks(): ReactNode {
  const listed = useAdmin('listBookies', {}, SLOW_MS);
  return (
    <Card title="Bookie disks">
      <Loaded query={listed} what="the bookies">
        {({ bookies, underReplicatedLedgers }) => (
          <>
            <RepairNotice ledgers={underReplicatedLedgers} />
            <Table
              label="Bookie disks"
              columns={DISK_COLUMNS}
              rows={bookies.filter(({ state }) => state === 'active' || state === 'draining')}
              keyOf={({ id }) => id}
              empty="No bookie is in service, so nothing can be published."
            />
          </>
        )}
      </Loaded>
    </Card>
  );
}
