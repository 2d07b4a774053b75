import { readFileSync } from 'node:fs';
import { CONTROL_CALLS_MAX, CONTROL_REQUEST_BYTES_MAX } from '@geminga/bookie/control';
import { REQUEST_BYTES_MAX } from '@geminga/protocol/grpc';
import { FRAME_BYTES_MAX } from '@geminga/protocol/pulsar';
import { HANDSHAKE_MS_MAX, STRANGERS_MAX, systemClock } from '@geminga/runtime';
import { HTTP_HEADER_BYTES_MAX, HTTP_PIPELINED_MAX, HTTP_REQUEST_MS_MAX } from '@geminga/runtime/http-server';
import { GRPC_HEADER_BYTES_MAX } from '@geminga/runtime/http2-connections';
import { WAITING_CHECKS_MAX } from '../src/auth/sign-in/passwords.ts';
import { doorBudgets, MEMORY_PER_CALL, MEMORY_PER_CONNECTION } from '../src/door-budgets.ts';
import { RESPONSES_OWED_MAX } from '../src/geo/replicate-call.ts';
import { CALLS_PER_CONNECTION_MAX } from '../src/grpc/capacity.ts';
import { QUEUED_BYTES_MAX } from '../src/grpc/delivery-queue.ts';
import { OPEN_REQUEST_BYTES_MAX } from '../src/grpc/open-calls.ts';
import { RECEIPTS_OWED_MAX } from '../src/grpc/produce-call.ts';
import { CALL_WINDOW_BYTES, NARROW_CALL_WINDOW_BYTES } from '../src/grpc/windows.ts';
import { BODY_BYTES_MAX } from '../src/http/body.ts';
import { HTTP_CONNECTIONS_MAX } from '../src/http/room.ts';
import { CONNECT_BYTES_MAX } from '../src/pulsar/connection.ts';
import { HANDLES_MAX } from '../src/pulsar/handles.ts';
import { DELIVERY_BYTES_MAX, OUTPUT_BYTES_MAX } from '../src/pulsar/link.ts';
import { PENDING_REQUESTS_MAX } from '../src/pulsar/peer.ts';

const UNITS = { KiB: 2 ** 10, MiB: 2 ** 20, s: 1000 };
const page = readFileSync(new URL('../../../docs/limits.md', import.meta.url), 'utf8');

/** Those in the second column of the table under a heading, from top to bottom. */
function valuesUnder(heading) {
  const [section = ''] = page.slice(page.indexOf(`# ${heading}\n`)).split('\n#');
  const cells = section.split('\n').map((line) => line.split('|')[2]?.replace('1 for each', '') ?? '');
  return [...cells.join(';').matchAll(/([\d,]+) ?(KiB|MiB|s\b)?/g)].map(
    ([, digits, unit]) => Number(digits!.replaceAll(',', '')) * (UNITS[unit!] ?? 1),
  );
}

test.each(
  Object.entries({
    Connections: [
      MEMORY_PER_CONNECTION,
      HTTP_CONNECTIONS_MAX,
      STRANGERS_MAX,
      HANDSHAKE_MS_MAX,
      HANDLES_MAX,
      CALLS_PER_CONNECTION_MAX,
      MEMORY_PER_CALL,
      CONTROL_CALLS_MAX,
      WAITING_CHECKS_MAX,
    ],
    Requests: [
      CONNECT_BYTES_MAX,
      FRAME_BYTES_MAX,
      PENDING_REQUESTS_MAX,
      REQUEST_BYTES_MAX,
      OPEN_REQUEST_BYTES_MAX,
      CONTROL_REQUEST_BYTES_MAX,
      GRPC_HEADER_BYTES_MAX,
      HTTP_HEADER_BYTES_MAX,
      BODY_BYTES_MAX,
      HTTP_REQUEST_MS_MAX,
      HTTP_PIPELINED_MAX,
    ],
    'Of one connection or call': [
      DELIVERY_BYTES_MAX,
      OUTPUT_BYTES_MAX,
      QUEUED_BYTES_MAX,
      CALL_WINDOW_BYTES,
      NARROW_CALL_WINDOW_BYTES,
      RECEIPTS_OWED_MAX,
      RESPONSES_OWED_MAX,
    ],
  }),
)('the page of limits has the values of the code: %s', (heading, values) => {
  expect(valuesUnder(heading)).toEqual(values);
});

test('the budgets of all connections are an eighth of memory, from 64 MiB to 1 GiB', () => {
  const mebibytes = [256, 1024, 65_536].map(
    (memory) => doorBudgets(systemClock, {}, memory * UNITS.MiB).input.bytesMax / UNITS.MiB,
  );
  expect(mebibytes).toEqual([64, 128, 1024]);
});
