/** Lines that safety rests on, and what each becomes when it is taken out. */
export const GUARDS = {
  'fencing-reads': {
    file: 'packages/ledger/src/recovery.ts',
    code: 'fence: true',
    without: 'fence: false',
  },
  'last-fragment': {
    file: 'packages/ledger/src/recovery.ts',
    code: 'fragment.firstEntryId - 1',
    without: '-1',
  },
  'fence-after-damage': {
    file: 'packages/bookie/src/recovery.ts',
    code: 'catalog.fenced.addAll(everything);',
    without: '',
  },
  'unknown-after-damage': {
    file: 'packages/bookie/src/reader.ts',
    code: '!catalog.limbo.has(ledgerId)',
    without: 'true',
  },
  'new-identity': {
    file: 'packages/bookie/src/member/member.ts',
    code: 'bookieId === this.id && ',
    without: '',
  },
};
