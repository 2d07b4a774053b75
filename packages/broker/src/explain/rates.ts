import type { Finding } from '@geminga/protocol/admin';
import type { DispatchLimit, PublishLimit } from '@geminga/topic';
import { describeScope, type Direction, RATE_FIELDS } from '../quotas/records.ts';
import { doubled, flagsOf, reachOf, setPolicy, setQuota, whereSet } from './commands.ts';
import { finding, present, remedy } from './findings.ts';
import type { Setting } from './setting.ts';
import { count, period, size } from './words.ts';

interface Rate {
  /** Follows `held to`. */
  readonly description: string;
  readonly remedyText: string;
  readonly command: string;
}

export function dispatchRateFinding(setting: Setting, limit: DispatchLimit): Finding {
  const rate = limit === 'quota' ? quotaRate(setting, 'dispatch') : dispatchPolicyRate(setting, limit);
  const text = `Deliveries are held to ${rate.description}.`;
  return finding('rate_limit', [text], [remedy(rate.remedyText, rate.command)], { subject: limit });
}

export function publishRateFinding(setting: Setting, limit: PublishLimit): Finding {
  const rate = limit === 'quota' ? quotaRate(setting, 'publish') : publishPolicyRate(setting);
  const text = `Producers are slowed to ${rate.description}.`;
  return finding('publish_rate', [text], [remedy(rate.remedyText, rate.command)], { subject: limit });
}

function dispatchPolicyRate(setting: Setting, name: Exclude<DispatchLimit, 'quota'>): Rate {
  const { messages, bytes, periodSeconds } = setting.policies[name];
  const sharers = name === 'dispatchRate' ? 'for all subscriptions together' : 'for each subscription';
  return {
    description: `${amount(messages, bytes, periodSeconds)} ${sharers}, by the policy ${name}, ${whereSet(setting, name)}`,
    remedyText: `Double the rate${reachOf(setting, name)}.`,
    command: setPolicy(setting, name, flagsOf({ ...twice({ messages, bytes }), periodSeconds })),
  };
}

function publishPolicyRate(setting: Setting): Rate {
  const { publishRate } = setting.policies;
  const rate = amount(publishRate.messagesPerSecond, publishRate.bytesPerSecond, 1);
  return {
    description: `${rate}, by the policy publishRate, ${whereSet(setting, 'publishRate')}`,
    remedyText: `Double the rate${reachOf(setting, 'publishRate')}.`,
    command: setPolicy(setting, 'publishRate', flagsOf(twice(publishRate))),
  };
}

function quotaRate({ rateQuotas }: Setting, direction: Direction): Rate {
  const { scope, limits } = rateQuotas[direction];
  const fields = RATE_FIELDS[direction];
  const [messages, bytes] = [limits[fields.messages] ?? -1, limits[fields.bytes] ?? -1];
  return {
    description: `${amount(messages, bytes, 1)}, by the quota that all topics of ${describeScope(scope)} share`,
    remedyText: `Double the quota.${scope.includes('/') ? '' : ' Only a superuser can.'}`,
    command: setQuota(scope, flagsOf(twice({ [fields.messages]: messages, [fields.bytes]: bytes }))),
  };
}

function amount(messages: number, bytes: number, periodSeconds: number): string {
  const parts = present([messages > 0 && count(messages, 'message'), bytes > 0 && size(bytes)]);
  return `${parts.join(' and ')} ${periodSeconds === 1 ? 'a second' : `in ${period(periodSeconds)}`}`;
}

/** Of those that are limits. */
function twice(fields: Readonly<Record<string, number>>): Record<string, number> {
  const limits = Object.entries(fields).filter(([, limit]) => limit > 0);
  return Object.fromEntries(limits.map(([name, limit]) => [name, doubled(limit)]));
}
