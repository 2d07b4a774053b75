import { execFile } from 'node:child_process';

const OUTPUT_BYTES_MAX = 256 * 1024 * 1024;

/** Resolves with what it prints. It rejects with its complaint, unless it exits with 0. */
export function command(program: 'kubectl' | 'helm', args: readonly string[], input = ''): Promise<string> {
  return new Promise((resolve, reject) => {
    const child = execFile(program, args, { maxBuffer: OUTPUT_BYTES_MAX }, (error, stdout, stderr) => {
      if (!error) resolve(stdout);
      else if (error.code === 'ENOENT') reject(new Error(`${program} is not on PATH`));
      else reject(new Error(`${program} ${args.join(' ')} failed: ${stderr.trim() || stdout.trim()}`));
    });
    child.stdin?.on('error', () => undefined).end(input);
  });
}

/** For `kubectl -f -`. It would check a List itself, in place of the API server. */
export function streamOf(items: readonly object[]): string {
  return items.map((item) => JSON.stringify(item)).join('\n');
}
