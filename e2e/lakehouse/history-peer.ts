import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { Program } from '../support/index.ts';

/** The official Python client in a process of its own, which answers calls in the order that they are made. */
export function startPeer(python: string, pulsarUrl: string) {
  const program = new Program([
    python,
    fileURLToPath(new URL('history_peer.py', import.meta.url)),
    pulsarUrl,
  ]);
  const waiting: ((result: any[]) => void)[] = [];
  createInterface(program.child.stdout).on('line', (line) => {
    // The client writes lines of its own.
    if (line.startsWith('[')) waiting.shift()!(JSON.parse(line));
  });
  return {
    call(name: string, args: object): Promise<any[]> {
      program.child.stdin.write(`${JSON.stringify([name, args])}\n`);
      return new Promise((resolve, reject) => {
        waiting.push(resolve);
        void program.ended.then(({ stderr }) => reject(new Error(`Python has ended: ${stderr}`)));
      });
    },
    stop: () => program.signal('SIGKILL'),
  };
}
