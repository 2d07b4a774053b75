import { hostname } from 'node:os';

const WILDCARD = /^(0\.0\.0\.0|[0:]+)$/;

/** The host that other processes are told to use. A wildcard address would tell them nothing. */
export function advertisedHost({ bind, advertise }: { bind: string; advertise: string | undefined }): string {
  return advertise ?? (WILDCARD.test(bind) ? hostname() : bind);
}
