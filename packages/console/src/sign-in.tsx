import { useMutation } from '@tanstack/react-query';
import { type ReactNode, useEffect, useState } from 'react';
import { call } from './api/call.ts';
import {
  forgetCredentials,
  presentPassword,
  presentToken,
  type Refusal,
  refusal,
} from './api/credentials.ts';
import { queryClient } from './api/queries.ts';
import { sentence } from './text/format.ts';
import { Choice, Field } from './ui/fields.tsx';
import { Notice } from './ui/notice.tsx';

const WAYS = { Bearer: 'Token', Basic: 'Password' } as const;
type Way = keyof typeof WAYS;

export function SignIn({ refused }: { refused: Refusal }): ReactNode {
  const ways = (['Bearer', 'Basic'] as const).filter((way) => refused.schemes.includes(way));
  const [way, setWay] = useState<Way | undefined>(ways[0]);
  const [user, setUser] = useState('');
  const [secret, setSecret] = useState('');
  const signIn = useMutation({
    mutationFn: () => {
      if (way === 'Basic') presentPassword(user, secret);
      else presentToken(checkedToken(secret));
      return call('getCaller', {});
    },
    onSuccess: () => startAfresh(),
    onError: forgetCredentials,
  });
  useEffect(() => {
    document.title = 'Sign in · Geminga';
  }, []);

  const problem = signIn.isPending ? undefined : (signIn.error?.message ?? refused.reason);
  return (
    <main className="alone">
      <h1>Sign in to Geminga</h1>
      {problem !== undefined && <Notice tone="bad">{sentence(problem)}</Notice>}
      {way === undefined ? (
        <p>This broker takes only client certificates. Give yours to the browser, and load the page again.</p>
      ) : (
        <form
          className="card form"
          onSubmit={(event) => {
            event.preventDefault();
            signIn.mutate();
          }}
        >
          {ways.length > 1 && <Choice legend="Sign in with" options={WAYS} value={way} onChange={setWay} />}
          {way === 'Basic' && (
            <Field label="User" autoComplete="username" required value={user} onValue={setUser} />
          )}
          <Field
            label={WAYS[way]}
            hint={
              way === 'Bearer'
                ? 'The same as for the geminga command. It is kept until this tab closes.'
                : undefined
            }
            type="password"
            autoComplete={way === 'Basic' ? 'current-password' : 'off'}
            autoFocus
            required
            value={secret}
            onValue={setSecret}
          />
          <button className="primary">{signIn.isPending ? 'Signing in…' : 'Sign in'}</button>
        </form>
      )}
    </main>
  );
}

export function signOut(): void {
  forgetCredentials();
  location.reload();
}

/** What one role was shown is not for the next. */
function startAfresh(): void {
  queryClient.clear();
  refusal.set(undefined);
}

/** `fetch` refuses anything else in a header, as if the network had failed. */
function checkedToken(pasted: string): string {
  const token = pasted.trim();
  if (!/^[!-~]+$/.test(token)) throw new Error('a token has only printable ASCII characters, and no spaces');
  return token;
}
