import { type ErrorCode, GemingaError } from '@geminga/protocol';
import { type ServiceError, status } from '@grpc/grpc-js';

/** etcd's status codes differ between its versions, while its texts do not. The first match counts. */
const CAUSES = {
  staleToken: [/invalid auth token|revision of auth store is old/, 'Unavailable', ''],
  noUser: [/user name is empty/, 'PermissionDenied', 'it wants a user and a password'],
  wrongPassword: [/authentication failed/, 'PermissionDenied', 'wrong user or password'],
  authDisabled: [/authentication is not enabled/, 'InvalidArgument', ''],
  forbidden: [/permission denied/, 'PermissionDenied', 'the user must be able to read and write the prefix'],
  noSpace: [/database space exceeded/, 'StorageFull', 'compact and defragment it, then disarm its alarm'],
  leaseEnded: [/requested lease not found/, 'Unavailable', 'the lease has ended'],
  compacted: [/required revision (has been compacted|is a future revision)/, 'Unavailable', ''],
  tooLarge: [/request is too large|too many operations|larger than max/, 'InvalidArgument', ''],
  tls: [/certificate|altnames|SSL routines/i, 'PermissionDenied', 'TLS failed'],
  // A load balancer with nothing behind it does the same, so this is worth trying again.
  hungUp: [/Failed to connect \(|before secure TLS/, 'Unavailable', 'it hung up; do both ends agree on TLS?'],
} as const satisfies Record<string, readonly [text: RegExp, code: ErrorCode, advice: string]>;

export type Cause = keyof typeof CAUSES;

const causes = Object.keys(CAUSES) as Cause[];

/** What one member answered, or why it did not. */
export class EtcdFailure extends GemingaError {
  private constructor(
    code: ErrorCode,
    message: string,
    private readonly known: Cause | undefined,
  ) {
    super(code, message);
  }

  static of(endpoint: string, error: Pick<ServiceError, 'code' | 'details'>): EtcdFailure {
    const known = causes.find((cause) => CAUSES[cause][0].test(error.details));
    const [, code, advice] = known ? CAUSES[known] : [undefined, codeOf(error.code), ''];
    const details = code === 'Timeout' ? 'no answer in time' : tidy(error.details);
    return new EtcdFailure(code, `etcd at ${endpoint}: ${details}${advice && ` (${advice})`}`, known);
  }

  static is(error: unknown, ...among: Cause[]): boolean {
    return error instanceof EtcdFailure && among.some((cause) => cause === error.known);
  }
}

/** The member may be gone, and another may do better. */
export function isOutage(error: unknown): error is GemingaError {
  if (!(error instanceof GemingaError) || EtcdFailure.is(error, 'compacted', 'leaseEnded')) return false;
  return error.code === 'Unavailable' || error.code === 'Timeout';
}

/** Of any error, also one that another layer has passed on: whether it came from etcd, and may pass. */
export function isEtcdTrouble(error: unknown): error is GemingaError {
  return error instanceof GemingaError && error.retryable && error.message.includes('etcd at ');
}

export function closedError(): GemingaError {
  return new GemingaError('Closed', 'the metadata store is closed');
}

function codeOf(code: status): ErrorCode {
  if (code === status.DEADLINE_EXCEEDED) return 'Timeout';
  const isRefusal = [status.INVALID_ARGUMENT, status.OUT_OF_RANGE, status.UNIMPLEMENTED].includes(code);
  return isRefusal ? 'InvalidArgument' : 'Unavailable';
}

function tidy(details: string): string {
  const noise =
    /^No connection established\. Last error: (Error: )?|etcdserver: | \(\d{4}-[^)]*Z\)|\.? ?Resolution note:.*/gs;
  return details.replace(noise, '').trim();
}
