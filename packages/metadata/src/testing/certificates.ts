import { execFile } from 'node:child_process';
import { mkdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';

export interface Certificates {
  readonly caFile: string;
  readonly certFile: string;
  readonly keyFile: string;
  readonly ca: Buffer;
  readonly cert: Buffer;
  readonly key: Buffer;
}

/** Has openssl make a CA, and a certificate that is good for a server on `host` or `names`, and for a client. */
export async function makeCertificates(
  directory: string,
  host: string,
  ...names: string[]
): Promise<Certificates> {
  await mkdir(directory, { recursive: true });
  const issue = (name: string, ...flags: string[]): Promise<unknown> => {
    const common = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2'.split(' ');
    const files = ['-keyout', `${name}.key`, '-out', `${name}.pem`];
    return promisify(execFile)('openssl', [...common, '-subj', `/CN=${name}`, ...files, ...flags], {
      cwd: directory,
    });
  };
  await issue('ca');
  const subjects = [`IP:${host}`, ...names.map((name) => `DNS:${name}`)];
  const extensions = [`subjectAltName=${subjects.join()}`, 'basicConstraints=CA:FALSE'];
  await issue(
    'leaf',
    '-CA',
    'ca.pem',
    '-CAkey',
    'ca.key',
    ...extensions.flatMap((text) => ['-addext', text]),
  );
  const [caFile, certFile, keyFile] = [
    join(directory, 'ca.pem'),
    join(directory, 'leaf.pem'),
    join(directory, 'leaf.key'),
  ];
  const [ca, cert, key] = await Promise.all([readFile(caFile), readFile(certFile), readFile(keyFile)]);
  return { caFile, certFile, keyFile, ca, cert, key };
}
