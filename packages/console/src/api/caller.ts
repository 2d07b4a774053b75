import type { Caller } from '@geminga/protocol/admin';
import { createContext, useContext } from 'react';

export const CallerContext = createContext<Caller | undefined>(undefined);

/** Only chooses what to offer. The broker decides what is allowed. */
export function useIsSuperuser(): boolean {
  return useContext(CallerContext)?.superuser ?? false;
}
