import { once } from 'node:events';
import type { MessagePort, Worker } from 'node:worker_threads';
import type { Receiving } from './receiver.ts';

type Method = (argument: unknown) => Promise<unknown>;

export function serveReceiver(port: MessagePort, receiver: Receiving): void {
  port.on('message', ([name, argument]: [keyof Receiving, unknown]) => {
    void (receiver[name] as Method)(argument).then((result) => port.postMessage(result));
  });
}

/** Takes one call at a time. */
export function receiverBehind(worker: Worker): Receiving {
  const call = async <Result>(name: keyof Receiving, argument?: unknown): Promise<Result> => {
    worker.postMessage([name, argument]);
    const [result] = (await once(worker, 'message')) as [Result];
    return result;
  };
  return {
    start: (setup) => call('start', setup),
    until: (count) => call('until', count),
    report: () => call('report'),
    stop: () => call('stop'),
  };
}
