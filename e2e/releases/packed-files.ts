// A tree of sparse files, as an index and one compressed blob. Unlike tar, it keeps no owners and no times.
import { closeSync, ftruncateSync, mkdirSync, openSync, readdirSync, readFileSync } from 'node:fs';
import { writeFileSync, writeSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { brotliCompressSync, brotliDecompressSync, constants } from 'node:zlib';
import { readJson, writeJson } from './folders.ts';

const BLOCK_BYTES = 4096;
const ZEROS = Buffer.alloc(BLOCK_BYTES);

interface PackedFile {
  readonly size: number;
  /** The position and the length of each stretch that is not zeros. */
  readonly extents: [number, number][];
}

/** Relative to `root`, in order. */
export function filesUnder(root: string, directory = ''): string[] {
  return readdirSync(join(root, directory), { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => relative(root, join(entry.parentPath, entry.name)))
    .sort();
}

/** Writes `files.json` and `files.br` into `folder`. */
export function pack(root: string, paths: readonly string[], folder: string): void {
  const index: Record<string, PackedFile> = {};
  const blocks: Buffer[] = [];
  for (const path of paths) {
    const bytes = readFileSync(join(root, path));
    const { extents } = (index[path] = { size: bytes.length, extents: [] } as PackedFile);
    for (let at = 0; at < bytes.length; at += BLOCK_BYTES) {
      const block = bytes.subarray(at, at + BLOCK_BYTES);
      if (block.equals(ZEROS)) continue;
      blocks.push(Buffer.from(block));
      const last = extents.at(-1);
      if (last && last[0] + last[1] === at) last[1] += block.length;
      else extents.push([at, block.length]);
    }
  }
  const params = { [constants.BROTLI_PARAM_QUALITY]: 9, [constants.BROTLI_PARAM_LGWIN]: 24 };
  writeFileSync(join(folder, 'files.br'), brotliCompressSync(Buffer.concat(blocks), { params }));
  writeJson(join(folder, 'files.json'), index);
}

export const packedBytes = (folder: string) => brotliDecompressSync(readFileSync(join(folder, 'files.br')));

export function unpack(folder: string, root: string): void {
  const bytes = packedBytes(folder);
  let at = 0;
  for (const [path, { size, extents }] of Object.entries<PackedFile>(readJson(folder, 'files.json'))) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    const file = openSync(join(root, path), 'wx');
    ftruncateSync(file, size);
    for (const [position, length] of extents) at += writeSync(file, bytes, at, length, position);
    closeSync(file);
  }
}
