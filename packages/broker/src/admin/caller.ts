import type { Handler } from './api.ts';

export const getCaller: Handler<'getCaller'> = (call) => {
  const { cluster, id = '', options } = call.broker;
  return Promise.resolve({
    role: call.principal.role,
    authenticated: options.authenticator !== undefined,
    superuser: call.may('administer', {}),
    cluster,
    broker: id,
    version: options.version ?? '',
  });
};
