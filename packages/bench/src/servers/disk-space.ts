import { execFile } from 'node:child_process';
import { promisify } from 'node:util';

export async function allocatedBytes(directory: string): Promise<number> {
  // du fails, and still prints the total, when the server removes a file under it.
  const { stdout } = await promisify(execFile)('du', ['-sk', directory]).catch(
    (error: unknown) => error as { stdout?: string },
  );
  const kib = Number.parseInt(stdout ?? '');
  if (Number.isNaN(kib)) throw new Error(`du could not measure ${directory}`);
  return kib * 1024;
}
