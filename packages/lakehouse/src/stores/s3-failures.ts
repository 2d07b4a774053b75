import { type Diagnosis, networkReason } from './requests.ts';

/** These come with a status that would otherwise say that trying again is no use. */
const PASSING = ['RequestTimeout', 'RequestTimeTooSkewed', 'BadDigest', 'IncompleteBody'];
const BAD_TOKEN = ['ExpiredToken', 'InvalidToken', 'TokenRefreshRequired'];
const WRONG_REGION = ['PermanentRedirect', 'AuthorizationHeaderMalformed'];

export function statusOf(error: unknown): number | undefined {
  return (error as { $metadata?: { httpStatusCode?: number } }).$metadata?.httpStatusCode;
}

/** The SDK names an error after S3's code for it. */
export function diagnoseS3(error: Error): Diagnosis {
  const { name, message } = error;
  const status = statusOf(error);
  const said = `${name}: ${message}`;
  if (name === 'NoSuchKey') return { code: 'NotFound', reason: 'it does not exist' };
  if (name === 'NoSuchBucket') return { code: 'InvalidArgument', reason: 'the bucket does not exist' };
  if (name === 'CredentialsProviderError') {
    const advice = 'set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or give the process a role';
    return { code: 'PermissionDenied', reason: `there are no credentials: ${advice} (${message})` };
  }
  if (message === 'Region is missing') return { code: 'InvalidArgument', reason: 'AWS_REGION is not set' };
  if (WRONG_REGION.includes(name)) return { code: 'InvalidArgument', reason: `check AWS_REGION (${said})` };
  if (PASSING.includes(name)) return { code: 'Unavailable', reason: said };
  if (status === 401 || status === 403 || name === 'AccessDenied' || BAD_TOKEN.includes(name)) {
    return { code: 'PermissionDenied', reason: `access is denied (${said})` };
  }
  if (status === undefined) return { code: 'Unavailable', reason: networkReason(error) };
  const isOurFault = status === 400 || status === 404 || status === 405;
  return { code: isOurFault ? 'InvalidArgument' : 'Unavailable', reason: `HTTP status ${status} (${said})` };
}

/** Whether the server does not take `If-None-Match` on a write. */
export function refusesCondition(error: Error): boolean {
  const status = statusOf(error);
  return (
    status === 501 ||
    error.name === 'NotImplemented' ||
    (status === 400 && /if-none-match|condition|not (supported|implemented)/i.test(error.message))
  );
}
