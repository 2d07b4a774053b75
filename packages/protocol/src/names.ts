import { GemingaError } from './errors.ts';
import { checkName, faultInName, PARTITION_SUFFIX_PATTERN, quote } from './name-rules.ts';

export * from './name-rules.ts';

export const DEFAULT_TENANT = 'public';
export const DEFAULT_NAMESPACE = 'default';

const SCHEME = 'persistent://';
const NON_PERSISTENT_SCHEME = 'non-persistent://';
const PARTITION_SUFFIX = new RegExp(`(?<=.)${PARTITION_SUFFIX_PATTERN}`);

export interface TopicName {
  readonly tenant: string;
  readonly namespace: string;
  readonly local: string;
  /** False for a topic that stores nothing. It is another topic than the persistent one of the same name. */
  readonly isPersistent: boolean;
  /** `persistent://tenant/namespace/local`, or the same with `non-persistent://`. */
  readonly full: string;
}

/** Accepts a full name, `tenant/namespace/topic`, or a bare topic in `public/default`. */
export function parseTopicName(text: string): TopicName {
  const invalid = (reason: string): GemingaError =>
    new GemingaError('InvalidTopicName', `invalid topic name ${quote(text)}: ${reason}`);

  const isPersistent = !text.startsWith(NON_PERSISTENT_SCHEME);
  const scheme = isPersistent ? SCHEME : NON_PERSISTENT_SCHEME;
  const hasScheme = text.startsWith(scheme);
  const parts = (hasScheme ? text.slice(scheme.length) : text).split('/');
  if (!hasScheme && parts.length === 1) parts.unshift(DEFAULT_TENANT, DEFAULT_NAMESPACE);
  const [tenant, namespace, local] = parts;
  if (tenant === undefined || namespace === undefined || local === undefined || parts.length > 3) {
    throw invalid(`expected TOPIC, TENANT/NAMESPACE/TOPIC or ${SCHEME}TENANT/NAMESPACE/TOPIC`);
  }
  const check = (kind: 'tenant' | 'namespace' | 'topic', name: string): void => {
    const fault = faultInName(kind, name);
    if (fault !== undefined) throw invalid(`the ${kind} ${fault}`);
  };
  check('tenant', tenant);
  check('namespace', namespace);
  // A partition's name is good if its topic's is, so any topic can have any number of them.
  check('topic', local.replace(PARTITION_SUFFIX, ''));
  return { tenant, namespace, local, isPersistent, full: `${scheme}${tenant}/${namespace}/${local}` };
}

/**
 * A topic's key in metadata: `tenant/namespace/local`. A non-persistent one has two slashes before its local
 * name, so it is listed with its namespace, and never under another topic.
 */
export function topicIdOf({ tenant, namespace, local, isPersistent }: TopicName): string {
  return `${tenant}/${namespace}/${isPersistent ? '' : '/'}${local}`;
}

export function parseTopicId(id: string): TopicName {
  return parseTopicName(id.includes('//') ? NON_PERSISTENT_SCHEME + id.replace('//', '/') : id);
}

/** The same as `parseTopicId(id).full`, for going through many ids that are known to be good. */
export function topicNameOfId(id: string): string {
  return id.includes('//') ? NON_PERSISTENT_SCHEME + id.replace('//', '/') : SCHEME + id;
}

/** Accepts `tenant/namespace`. */
export function parseNamespaceName(text: string): Pick<TopicName, 'tenant' | 'namespace'> {
  const [tenant = '', namespace, ...rest] = text.split('/');
  if (namespace === undefined || rest.length > 0) {
    throw new GemingaError('InvalidArgument', `invalid namespace ${quote(text)}: expected TENANT/NAMESPACE`);
  }
  checkName('tenant', tenant);
  checkName('namespace', namespace);
  return { tenant, namespace };
}
