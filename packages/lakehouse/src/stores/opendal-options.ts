import { GemingaError } from '@geminga/protocol';
import { urlIn } from './settings.ts';

export interface Service {
  readonly name: string;
  readonly options: Record<string, string>;
}

/** OpenDAL finds the credentials itself. It asks the machine's metadata server only if no file is named. */
export function gcsService(bucket: string, env: NodeJS.ProcessEnv): Service {
  const options: Record<string, string> = { bucket };
  const emulator = urlIn(env, 'STORAGE_EMULATOR_HOST', 'http');
  if (emulator) {
    // An emulator is given no credentials. But OpenDAL escapes names twice in an upload that it does not sign.
    Object.assign(options, { endpoint: emulator, token: 'none', disable_config_load: 'true' });
  } else if (env.GOOGLE_APPLICATION_CREDENTIALS) {
    options.credential_path = env.GOOGLE_APPLICATION_CREDENTIALS;
  }
  if (emulator ?? options.credential_path) options.disable_vm_metadata = 'true';
  return { name: 'gcs', options };
}

/** OpenDAL reads the key, or the role, from the `ALIBABA_CLOUD_*` variables. */
export function ossService(bucket: string, env: NodeJS.ProcessEnv): Service {
  const region = env.ALIBABA_CLOUD_REGION_ID;
  const endpoint = urlIn(env, 'OSS_ENDPOINT', 'https') ?? (region && `https://oss-${region}.aliyuncs.com`);
  if (!endpoint) {
    throw new GemingaError(
      'InvalidArgument',
      `oss://${bucket} needs OSS_ENDPOINT or ALIBABA_CLOUD_REGION_ID`,
    );
  }
  return { name: 'oss', options: { bucket, endpoint } };
}
