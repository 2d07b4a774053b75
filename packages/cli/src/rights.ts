import { AllowedLocations, type BrokerServerOptions, GrantAuthorizer, LoggedAudit } from '@geminga/broker';
import { allowEverything, GemingaError } from '@geminga/protocol';
import { type Logger, systemClock } from '@geminga/runtime';
import { openJsonLogFile } from '@geminga/runtime/json-logger';
import { type LogFormat, openLog } from './logs/open-log.ts';
import type { RightsSettings } from './rights-settings.ts';

type Settings = RightsSettings & {
  readonly 'log-format': LogFormat;
  readonly 'lakehouse-location'?: string | undefined;
};

export type Rights = Pick<BrokerServerOptions, 'authorizer' | 'audit' | 'allowedLocations'>;

/** Rights count as soon as callers have to say who they are. */
export async function rightsOf(settings: Settings, signsIn: boolean, logger: Logger): Promise<Rights> {
  const { superuser: superusers = [] } = settings;
  if (superusers.length > 0 && !signsIn) {
    throw new GemingaError(
      'InvalidArgument',
      '--superuser needs a way to sign in, such as --token-secret-file: without one, everybody may do everything',
    );
  }
  if (superusers.length === 0 && signsIn)
    logger.warn({}, 'there is no --superuser, so nobody can create a tenant');
  const audit = new LoggedAudit(await auditLogger(settings, signsIn, logger), systemClock);
  return {
    audit,
    authorizer: signsIn ? (view) => new GrantAuthorizer(view, superusers, audit) : allowEverything,
    allowedLocations: signsIn || settings['allowed-location'] ? allowedLocationsOf(settings) : undefined,
  };
}

async function auditLogger(settings: Settings, signsIn: boolean, logger: Logger): Promise<Logger> {
  const { 'audit-log-file': path, 'log-format': format } = settings;
  // --log-level must not silence the audit of a cluster that knows who its callers are.
  if (path === undefined) return signsIn ? openLog('info', format) : logger;
  const report = (err: Error): void => logger.error({ err }, 'cannot write the audit log');
  return naming('--audit-log-file', () => openJsonLogFile(path, report));
}

function allowedLocationsOf(settings: Settings): AllowedLocations {
  const { 'allowed-location': listed = [], 'lakehouse-location': own } = settings;
  return naming(
    '--allowed-location',
    () => new AllowedLocations(own === undefined ? listed : [own, ...listed]),
  );
}

function naming<T>(flag: string, make: () => T): T {
  try {
    return make();
  } catch (error) {
    throw new GemingaError('InvalidArgument', `${flag} cannot be used: ${GemingaError.from(error).message}`);
  }
}
