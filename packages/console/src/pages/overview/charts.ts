import { byteRate, compact, duration } from '../../text/format.ts';
import type { ChartShape } from '../../ui/plot-options.ts';
import type { Point } from './history.ts';

export const CHARTS: Readonly<Record<string, ChartShape<Point>>> = {
  Messages: {
    series: [
      { label: 'Published', valueOf: ({ flow }) => flow?.publishedPerSecond },
      { label: 'Delivered', valueOf: ({ flow }) => flow?.deliveredPerSecond },
    ],
    format: (value) => `${compact(value)}/s`,
  },
  Bytes: {
    series: [
      { label: 'Published', valueOf: ({ flow }) => flow?.publishedBytesPerSecond },
      { label: 'Delivered', valueOf: ({ flow }) => flow?.deliveredBytesPerSecond },
    ],
    format: byteRate,
    scale: 'binary',
  },
  Latency: {
    series: [
      { label: 'Publish p50', valueOf: ({ flow }) => flow?.publishMedianMs },
      { label: 'Publish p99', valueOf: ({ flow }) => flow?.publishP99Ms },
      { label: 'Delivery p99', valueOf: ({ flow }) => flow?.deliveryP99Ms },
      { label: 'Ack p99', valueOf: ({ flow }) => flow?.ackP99Ms },
    ],
    format: duration,
    scale: 'logarithmic',
  },
  Backlog: {
    series: [{ label: 'Entries', valueOf: ({ backlogEntries }) => backlogEntries }],
    format: compact,
  },
};
