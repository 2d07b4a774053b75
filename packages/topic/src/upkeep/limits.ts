import type { Link } from '../topic-record.ts';

/** Those of `links`, oldest first, that are too old, or whose successors fill the size. -1 is no limit. */
export function beyond(links: readonly Link[], seconds: number, bytes: number, nowMs: number): Set<Link> {
  let newerBytes = links.reduce((sum, { byteCount }) => sum + byteCount, 0);
  return new Set(
    links.filter(({ byteCount, lastTimeMs }) => {
      newerBytes -= byteCount;
      return (seconds >= 0 && nowMs - lastTimeMs >= seconds * 1000) || (bytes >= 0 && newerBytes >= bytes);
    }),
  );
}
