import { fileURLToPath } from 'node:url';

/** Where a `.proto` file is. The folder lies beside `src/`, `dist/` and the server's bundle alike. */
export function protoPath(relative: string): string {
  return fileURLToPath(new URL(`../proto/${relative}`, import.meta.url));
}
