import type { PayloadJobs } from './api.ts';
import { encodeText } from './encoding.ts';
import { showPage } from './page.ts';

/** Does them on the thread that calls it. */
export const LOCAL_JOBS: PayloadJobs = {
  show: showPage,
  encode: ({ schema, text }) => new Promise((resolve) => resolve(encodeText(schema, text))),
};
