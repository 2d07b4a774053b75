import type { ErrorCode } from '@geminga/protocol';
import type { AdminMethod, AdminRequest, AdminResponse } from '@geminga/protocol/admin';
import { authorization, refusal } from './credentials.ts';

/** Longer than a broker waits for a topic or a bundle that is moving. */
const ANSWER_WAIT_MS = 30_000;

export class CallError extends Error {
  constructor(
    readonly code: ErrorCode,
    reason: string,
  ) {
    super(reason);
  }
}

interface ErrorBody {
  readonly code?: ErrorCode;
  readonly reason?: string;
  readonly schemes?: readonly string[];
}

/** One call of the admin API, on the broker that served the page. */
export async function call<Method extends AdminMethod>(
  method: Method,
  request: AdminRequest<Method>,
  signal?: AbortSignal,
): Promise<AdminResponse<Method>> {
  const sentAs = authorization.get();
  const { status, body } = await post(method, request, sentAs, signal);
  if (status === 200 && body !== undefined) return body as AdminResponse<Method>;
  const {
    code = 'Unavailable',
    reason = `the answer was HTTP ${status}, and not a broker's`,
    schemes = [],
  } = (body ?? {}) as ErrorBody;
  // A late answer to earlier credentials says nothing of the present ones.
  if (status === 401 && sentAs === authorization.get()) {
    refusal.set({ schemes, reason: sentAs === undefined ? undefined : reason });
  }
  throw new CallError(code, reason);
}

async function post(
  method: AdminMethod,
  request: unknown,
  credentials: string | undefined,
  signal: AbortSignal | undefined,
): Promise<{ status: number; body: unknown }> {
  const deadline = AbortSignal.timeout(ANSWER_WAIT_MS);
  try {
    // The path is relative, so that the console also works below a proxy's prefix.
    const response = await fetch(`geminga.v1.Admin/${method.charAt(0).toUpperCase()}${method.slice(1)}`, {
      method: 'POST',
      headers: {
        'content-type': 'application/json',
        // Keeps the browser from asking for a password itself.
        'x-requested-with': 'geminga-console',
        ...(credentials !== undefined && { authorization: credentials }),
      },
      body: JSON.stringify(request),
      signal: signal ? AbortSignal.any([signal, deadline]) : deadline,
    });
    const isJson = response.headers.get('content-type')?.startsWith('application/json');
    return { status: response.status, body: isJson ? await response.json() : undefined };
  } catch {
    throw deadline.aborted
      ? new CallError('Timeout', `the broker did not answer within ${ANSWER_WAIT_MS / 1000} s`)
      : new CallError('Unavailable', 'the broker cannot be reached');
  }
}
