import { existsSync, mkdirSync, readFileSync, rmdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

const ROOT = '/sys/fs/cgroup';
const V1 = { limit: 'memory.limit_in_bytes', noSwap: 'memory.swappiness' };
const V2 = { limit: 'memory.max', noSwap: 'memory.swap.max' };

/** Where one might be made. Version 2 limits the children only of a group that has no process itself. */
function places() {
  const own = existsSync('/proc/self/cgroup') ? readFileSync('/proc/self/cgroup', 'utf8') : '';
  const v1 = /^\d+:memory:(.*)$/m.exec(own)?.[1];
  if (v1 !== undefined) return [{ parent: join(ROOT, 'memory', v1), files: V1 }];
  const v2 = /^0::(.*)$/m.exec(own)?.[1];
  return v2 === undefined ? [] : [v2, dirname(v2)].map((path) => ({ parent: join(ROOT, path), files: V2 }));
}

/** A memory cgroup without swap, or undefined where this process may not make one. */
export function makeMemoryCgroup(bytesMax: number) {
  for (const { parent, files } of places()) {
    const directory = join(parent, `geminga-test-${process.pid}`);
    const file = (name) => join(directory, name);
    try {
      mkdirSync(directory);
    } catch {
      continue;
    }
    if (!existsSync(file(files.limit))) {
      rmdirSync(directory);
      continue;
    }
    writeFileSync(file(files.limit), String(bytesMax));
    if (existsSync(file(files.noSwap))) writeFileSync(file(files.noSwap), '0');
    return {
      /** Node sizes its heap when it starts, so the process has to be inside by then. */
      launcher: ['sh', '-c', 'echo $$ > "$0" && exec "$@"', file('cgroup.procs')],
      /** Once its processes have ended. */
      remove: () => rmdirSync(directory),
    };
  }
  return undefined;
}

export function peakResidentBytes(pid: number) {
  return 1024 * Number(/^VmHWM:\s+(\d+)/m.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))![1]);
}
