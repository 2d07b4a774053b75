import { spawn } from 'node:child_process';
import { createInterface } from 'node:readline';
import type { OpenSender } from './sender.ts';

/** Pulsar's official Python client, in a process that runs `steady_sender.py`. */
export function pythonSender(
  [program, ...args]: readonly [string, ...string[]],
  pulsarUrls: readonly string[],
  topic: string,
): OpenSender {
  return (listener) => {
    const url = `pulsar://${pulsarUrls.map((one) => new URL(one).host).join(',')}`;
    const child = spawn(program, [...args, url, topic]);
    let lastComplaint = '';
    createInterface(child.stderr).on('line', (line) => (lastComplaint = line));
    createInterface(child.stdout).on('line', (result) => {
      if (result === 'Ok') listener.confirmed();
      else listener.failed(new Error(`a send ended with ${result}`));
    });
    child.on('error', (error) => listener.failed(error));
    child.on('close', () => listener.failed(new Error(`it ended; its last line was: ${lastComplaint}`)));
    // A broken pipe says less than the end of the process does.
    child.stdin.on('error', () => undefined);
    return { send: (value) => void child.stdin.write(`${value}\n`), close: () => child.kill('SIGKILL') };
  };
}
