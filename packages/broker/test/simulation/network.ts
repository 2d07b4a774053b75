import { GemingaError } from '@geminga/protocol';
import type { Process, World } from './world.ts';

export interface Weather {
  readonly lossChance: number;
  /** This share of messages is late by up to `delayMaxMs`, and so is overtaken. */
  readonly delayChance: number;
  readonly delayMaxMs: number;
}

export const CALM: Weather = { lossChance: 0, delayChance: 0, delayMaxMs: 0 };

/** Messages between hosts. Each is lost or delayed by itself, which is worse than TCP ever is. */
export class Network {
  weather = CALM;
  /** The weather is then only between brokers and bookies. */
  sparesEtcd = false;
  /** One way each, as `from>to`. */
  readonly cuts = new Set<string>();

  constructor(private readonly world: World) {}

  isCut(from: string, to: string) {
    return this.cuts.has(`${from}>${to}`);
  }

  weatherBetween(one: string, other: string) {
    return this.sparesEtcd && (one === 'etcd' || other === 'etcd') ? CALM : this.weather;
  }

  latencyMs({ delayChance, delayMaxMs }: Weather) {
    const { random } = this.world;
    return 0.2 + random.next() + (random.chance(delayChance) ? delayMaxMs * random.next() ** 2 : 0);
  }

  send(from: Process, toHost: string, arrive: () => void) {
    if (from.state === 'dead' || this.isCut(from.host, toHost)) return;
    const weather = this.weatherBetween(from.host, toHost);
    if (!this.world.random.chance(weather.lossChance)) this.world.after(this.latencyMs(weather), arrive);
  }

  /**
   * Runs `work` in whichever process the host has when the request arrives. That can be after the caller has
   * timed out.
   */
  call<T>(
    from: Process,
    to: { readonly host: string; readonly process: Process },
    timeoutMs: number,
    work: () => Promise<T>,
  ): Promise<T> {
    return new Promise((resolve, reject) => {
      const timeout = from.clock.after(timeoutMs, () => {
        reject(new GemingaError('Timeout', `${to.host} did not answer`));
      });
      const settle = (outcome: () => void) => () =>
        from.run(() => {
          timeout.cancel();
          outcome();
        });
      this.send(from, to.host, () => {
        const server = to.process;
        if (server.state === 'dead') {
          const refusal = new GemingaError('Unavailable', `${to.host} refuses connections`);
          this.world.after(
            1,
            settle(() => reject(refusal)),
          );
        }
        server.run(() => {
          work().then(
            (value) =>
              this.send(
                server,
                from.host,
                settle(() => resolve(value)),
              ),
            (error: Error) =>
              this.send(
                server,
                from.host,
                settle(() => reject(error)),
              ),
          );
        });
      });
    });
  }
}
