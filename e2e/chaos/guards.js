/** Code that a chaos run must fail without, and what each piece becomes when it is taken out. */
export const GUARDS = {
  sync: {
    file: 'packages/bookie/src/segment-pool.ts',
    code: 'syncWrites: true',
    without: 'syncWrites: false',
  },
};
