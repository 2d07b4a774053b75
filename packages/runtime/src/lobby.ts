import type { Socket } from 'node:net';
import type { Clock, Timer } from './clock.ts';
import { openFilesMax } from './process-limits.ts';

export const HANDSHAKE_MS_MAX = 10_000;
export const STRANGERS_MAX = 512;
/** A process has up to eight lobbies, which together leave most of its files to others. */
const FILES_PER_STRANGER = 32;

export interface Visit {
  /** It has said its part of the handshake, and has no deadline any more. It may still have to make room. */
  greeted(): void;
  /** It has signed in, or is someone else's concern from here on. */
  leave(): void;
}

/**
 * A port's connections that have not signed in. A newcomer is never turned away for their number, or whoever
 * opened the most would lock out the rest. The host that has the most of them loses its oldest instead.
 */
export class Lobby {
  private readonly byHost = new Map<string, Set<(reason: string) => void>>();
  private count = 0;

  constructor(
    private readonly clock: Clock,
    private readonly countMax = Math.min(STRANGERS_MAX, Math.ceil(openFilesMax() / FILES_PER_STRANGER)),
  ) {}

  /** `drop` must end the connection at once. Closing the socket ends the visit. */
  enter(socket: Socket, drop: (reason: string) => void = () => socket.destroy()): Visit {
    if (this.count >= this.countMax) this.makeRoom();
    const host = socket.remoteAddress ?? '';
    const guests = this.byHost.get(host) ?? new Set();
    const expel = (reason: string): void => {
      leave();
      drop(reason);
    };
    const deadline: Timer = this.clock.after(HANDSHAKE_MS_MAX, () =>
      expel(`the handshake took more than ${HANDSHAKE_MS_MAX / 1000} s`),
    );
    const leave = (): void => {
      if (!guests.delete(expel)) return;
      if (guests.size === 0) this.byHost.delete(host);
      this.count--;
      deadline.cancel();
      socket.off('close', leave);
    };
    this.byHost.set(host, guests.add(expel));
    this.count++;
    socket.on('close', leave);
    return { greeted: () => deadline.cancel(), leave };
  }

  private makeRoom(): void {
    const crowd = [...this.byHost.values()].reduce((most, each) => (each.size > most.size ? each : most));
    const [expelOldest] = crowd;
    expelOldest?.(`more than ${this.countMax} connections have yet to sign in`);
  }
}
