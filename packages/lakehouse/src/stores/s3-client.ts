import { createHash } from 'node:crypto';
import { S3Client } from '@aws-sdk/client-s3';
import { REQUESTS_AT_ONCE } from './requests.ts';
import { pathStyleIn, silenceMsIn, urlIn } from './settings.ts';

/** The SDK finds the credentials itself, at the first request. */
export function s3Client(env: NodeJS.ProcessEnv): S3Client {
  // On Node 20 it would write a notice about its later versions among the JSON on stderr. Its version is pinned.
  process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED ??= 'true';
  const endpoint = urlIn(env, 'AWS_ENDPOINT_URL_S3') ?? urlIn(env, 'AWS_ENDPOINT_URL');
  const silenceMs = silenceMsIn(env);
  const agent = { keepAlive: true, maxSockets: REQUESTS_AT_ONCE };
  const client = new S3Client({
    endpoint,
    // Most compatible servers have no regions, but a signature needs one.
    region: env.AWS_REGION || env.AWS_DEFAULT_REGION || (endpoint && 'us-east-1'),
    followRegionRedirects: endpoint === undefined,
    forcePathStyle: pathStyleIn(env) ?? endpoint !== undefined,
    // The SDK's retries would not cover a body that breaks off.
    maxAttempts: 1,
    // It would open a connection of its own for each large object.
    expectContinueHeader: false,
    requestHandler: {
      connectionTimeout: silenceMs,
      socketTimeout: silenceMs,
      httpAgent: agent,
      httpsAgent: agent,
    },
  });
  // Older compatible servers take no other checksum for a batch of deletes.
  client.middlewareStack.add(
    (next, context) => (args) => {
      if (context.commandName === 'DeleteObjectsCommand') {
        const { headers, body } = args.request as { headers: Record<string, string>; body: string };
        headers['content-md5'] = createHash('md5').update(body).digest('base64');
      }
      return next(args);
    },
    { step: 'build' },
  );
  return client;
}
