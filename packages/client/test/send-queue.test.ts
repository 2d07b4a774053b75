import { GemingaError } from '@geminga/protocol';
import { measureMessage, toSealable } from '../src/outgoing-message.ts';
import { Sealer } from '../src/sealer.ts';
import { SendBudget } from '../src/send-budget.ts';
import { SendQueue } from '../src/send-queue.ts';

const ORIGIN = { producerName: 'p', publishTimeMs: 1, codec: undefined };

/** A queue with four unconfirmed requests, each of two entries. */
function withFourUnconfirmed() {
  const budget = new SendBudget(2 ** 30);
  budget.addPartition();
  const queue = new SendQueue(budget, new Sealer({ batching: false, chunkBytesMax: undefined }), undefined);
  let sequenceId = 0;
  const send = (valueBytes = 10) => {
    const outgoing = { value: Buffer.alloc(valueBytes) };
    const message = toSealable(outgoing, sequenceId);
    const [bytes, deadline] = [measureMessage(outgoing), sequenceId++];
    queue.add({ message, bytes, deadline, resolve: () => undefined, reject: () => undefined });
  };
  const confirm = () => queue.takeReceipt({ id: { ledgerId: 1, entryId: 0 } } as never);
  for (let count = 0; count < 4; count++) {
    send();
    send();
    expect(queue.isRequestDue).toBe(true);
    queue.takeRequest(ORIGIN);
  }
  send();
  expect(queue.isRequestDue).toBe(false);
  return { queue, send, confirm };
}

describe('a fifth small request', () => {
  test('waits until the first is confirmed whole', () => {
    const { queue, confirm } = withFourUnconfirmed();
    confirm();
    expect(queue.isRequestDue).toBe(false);
    confirm();
    expect(queue.isRequestDue).toBe(true);
  });

  test('is released by the receipts of sends that have timed out', () => {
    const { queue, confirm } = withFourUnconfirmed();
    queue.failUntil(7, new GemingaError('Timeout', 'too late'));
    confirm();
    confirm();
    expect(queue.isRequestDue).toBe(true);
  });

  test('goes once it has grown large', () => {
    const { queue, send } = withFourUnconfirmed();
    send(64 * 1024);
    expect(queue.isRequestDue).toBe(true);
  });

  test('does not wait for the requests of a call that is lost', () => {
    const { queue, send } = withFourUnconfirmed();
    queue.rewind();
    queue.takeRequest(ORIGIN);
    send();
    expect(queue.isRequestDue).toBe(true);
  });
});
