import type { AdminMethod, AdminRequest, AdminResponse } from '@geminga/protocol/admin';
import { QueryClient, useQuery, type UseQueryResult } from '@tanstack/react-query';
import { call, CallError } from './call.ts';

/** For figures that an operator watches. Nothing is polled in a hidden tab. */
export const LIVE_MS = 2000;
/** For what costs more to ask, or changes slowly. */
export const SLOW_MS = 5000;

/** A topic with more is asked that many times less often. */
const PARTITIONS_AT_FULL_PACE = 100;

/** For a call that visits each partition of a topic. */
export function pacedFor(partitions: number, everyMs: number): number {
  return everyMs * Math.max(1, Math.ceil(partitions / PARTITIONS_AT_FULL_PACE));
}

export const queryClient = new QueryClient({
  defaultOptions: {
    // A failure is shown at once, with a way to try again. A broker on loopback answers an "offline" browser too.
    queries: { retry: false, networkMode: 'always' },
    mutations: { networkMode: 'always' },
  },
});

/** The answer to a call that only reads, kept fresh every `everyMs` if that is given. */
export function useAdmin<Method extends AdminMethod>(
  method: Method,
  request: AdminRequest<Method>,
  everyMs?: number,
): UseQueryResult<AdminResponse<Method>> {
  return useQuery({
    queryKey: [method, request],
    queryFn: ({ signal }) => call(method, request, signal),
    refetchInterval: ({ state }) => (everyMs === undefined || isDenial(state.error) ? false : everyMs),
  });
}

/** Asking again would only fill the audit log. */
export function isDenial(error: Error | null): boolean {
  return error instanceof CallError && error.code === 'PermissionDenied';
}
