import { readdirSync, readFileSync } from 'node:fs';

/** /proc counts CPU time in hundredths of a second, whatever the kernel's own tick. */
const TICK_US = 10_000;

/** What Linux says that a running process costs. */
export abstract class ProcessUsage {
  /** User and system time of all its threads. */
  get cpuUs(): number {
    return cpuTicksIn(this.readProc('stat')) * TICK_US;
  }

  /** The part of that which a JVM's compiler threads have had. */
  get compilingUs(): number {
    const stats = readdirSync(`/proc/${this.pid}/task`).flatMap((thread) => {
      try {
        return this.readProc(`task/${thread}/stat`);
      } catch {
        // The thread has ended meanwhile.
        return [];
      }
    });
    const compilers = stats.filter((stat) => /^\d+ \(C[12] Compiler/.test(stat));
    return compilers.reduce((sum, stat) => sum + cpuTicksIn(stat), 0) * TICK_US;
  }

  get residentBytes(): number {
    return statusBytesIn(this.readProc('status'), 'VmRSS');
  }

  get peakResidentBytes(): number {
    return statusBytesIn(this.readProc('status'), 'VmHWM');
  }

  /** What it has sent to storage, whether or not it is still there. */
  get writtenBytes(): number {
    const match = /^write_bytes: (\d+)$/m.exec(this.readProc('io'));
    if (!match) throw new Error('the kernel does not count what a process writes');
    return Number(match[1]);
  }

  protected abstract get pid(): number;

  private readProc(file: string): string {
    return readFileSync(`/proc/${this.pid}/${file}`, 'utf8');
  }
}

export function usageOf({ pid }: { readonly pid: number }): ProcessUsage {
  return new (class extends ProcessUsage {
    protected readonly pid = pid;
  })();
}

export function cpuTicksIn(stat: string): number {
  // The program's name may hold spaces and parentheses. Field 3 follows it; 14 and 15 are the two times.
  const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
  return Number(fields[14 - 3]) + Number(fields[15 - 3]);
}

export function statusBytesIn(status: string, key: 'VmRSS' | 'VmHWM'): number {
  const match = new RegExp(`^${key}:\\s+(\\d+) kB$`, 'm').exec(status);
  if (!match) throw new Error(`the process has no ${key}`);
  return Number(match[1]) * 1024;
}
