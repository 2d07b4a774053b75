import { formatAddress, parseAddress } from '../src/listen.ts';

test.each(['127.0.0.1', 'bookie-0.bookies', '::1'])(
  'an address at %s reads back as it was written',
  (host) => {
    expect(parseAddress(formatAddress({ host, port: 3181 }))).toEqual({ host, port: 3181 });
  },
);

test.each(['bookie', ':3181', 'bookie:', 'bookie:http', 'bookie:65536'])('%s is no address', (text) => {
  expect(parseAddress(text)).toBeUndefined();
});
