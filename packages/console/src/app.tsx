import type { ReactNode } from 'react';
import { CallerContext } from './api/caller.ts';
import { refusal } from './api/credentials.ts';
import { useAdmin } from './api/queries.ts';
import { Shell } from './shell.tsx';
import { SignIn } from './sign-in.tsx';
import { useStore } from './store.ts';
import { Loaded } from './ui/loaded.tsx';

export function App(): ReactNode {
  const refused = useStore(refusal);
  return refused ? <SignIn refused={refused} /> : <SignedIn />;
}

function SignedIn(): ReactNode {
  const caller = useAdmin('getCaller', {});
  if (!caller.data) {
    return (
      <main className="alone">
        <h1>Geminga</h1>
        <Loaded query={caller} what="the console">
          {() => null}
        </Loaded>
      </main>
    );
  }
  return (
    <CallerContext value={caller.data}>
      <Shell caller={caller.data} />
    </CallerContext>
  );
}
