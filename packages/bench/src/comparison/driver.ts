import type { Lab } from '../lab.ts';
import type { Argv, ServerProcess } from '../servers/server-process.ts';
import type { Command, Load, Outcome, Setup } from './driver-protocol.ts';

/** A driver's process, which stays up through all workloads so that its compiler has warmed up. */
export class Driver {
  readonly process: ServerProcess;

  constructor(lab: Lab, name: string, command: Argv) {
    this.process = lab.spawn(`The driver of ${name}`, command);
  }

  async open(setup: Setup): Promise<void> {
    await this.ask({ command: 'open', setup });
  }

  consume(): Promise<Outcome> {
    return this.ask({ command: 'consume' });
  }

  publish(load: Partial<Load>): Promise<Outcome> {
    const unlimited = { durationMs: 24 * 3600 * 1000, rate: 0, messageCount: 2 ** 30, window: 1 };
    return this.ask({ command: 'publish', load: { ...unlimited, ...load } });
  }

  async close(): Promise<void> {
    await this.ask({ command: 'close' });
  }

  private async ask(command: Command): Promise<Outcome> {
    const [answer] = await this.process.answer(JSON.stringify(command), /^\{.*\}$/m);
    return JSON.parse(answer) as Outcome;
  }
}
