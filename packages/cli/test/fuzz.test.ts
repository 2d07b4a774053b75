import { MessageId } from '@geminga/client/admin';
import { parseAddress } from '@geminga/runtime';
import { duration, host, port, size } from '@geminga/runtime/settings';
import { fuzz, FUZZ_TIMEOUT_MS, type FuzzTarget, mutateJson } from '@geminga/runtime/testing';
import { quoteForBash, splitLine } from '../src/completion/words.ts';
import { toText } from '../src/logs/text.ts';
import { unpainted } from '../src/terminal.ts';
import { fromJsonLine } from '../src/messages/json-message.ts';
import { labels } from '../src/name-settings.ts';
import { parseTime } from '../src/messages/time.ts';

const texts = (...all: string[]) => all.map((text) => Buffer.from(text));
/** These explain themselves with a plain error. */
const isRefusal = (error) => error.name === 'Error';

const TARGETS: FuzzTarget[] = [
  {
    name: 'sizes, durations, ports and times',
    samples: texts('1.5Gi', '512 MB', '1h30m', '2.5 days', '6650', '2024-05-01T12:00:00.5+02:00'),
    inputCount: 3000,
    parse(bytes) {
      for (const type of [size, duration, port, { parse: parseTime }]) {
        const value = type.parse(bytes.toString()) ?? 0;
        if (!Number.isSafeInteger(value) || value < 0) throw new Error(`it gives ${value}`);
      }
    },
  },
  {
    name: 'hosts, addresses and labels',
    samples: texts('[::1]:6660', 'a.example.', 'zone=a, disk=ssd'),
    parse: (bytes) => [host, labels, { parse: parseAddress }].map((type) => type.parse(bytes.toString())),
  },
  {
    name: 'message ids',
    samples: texts('12:34:5/6@7', '1:2'),
    parse: (bytes) => MessageId.parse(MessageId.parse(bytes.toString()).toString()),
  },
  {
    name: 'lines of JSON',
    samples: texts('{"value":{"a":[1,"\\""]},"keyBase64":"YQ==","properties":{"a":1},"eventTime":5}'),
    mutate: mutateJson,
    isRefusal,
    parse: (bytes) => fromJsonLine(bytes.toString()),
  },
  {
    name: 'command lines',
    samples: texts(String.raw`geminga --url "$U" 'a b'\ c ~/d "e\"`),
    parse(bytes) {
      for (const word of splitLine(bytes.toString().replaceAll('\n', ' '), 'bash', { U: 'h:1' }).words)
        expect(splitLine(quoteForBash(word, ''), 'bash', {}).words).toEqual([word]);
    },
  },
  {
    name: 'lines of a log',
    samples: texts('{"level":"warn","time":"t","msg":"m","a":[1],"err":{"message":"e","stack":"e\\n at f"}}'),
    mutate: mutateJson,
    parse(bytes) {
      if (/\p{Cc}/u.test(toText(bytes.toString(), unpainted).replaceAll('\n    ', '')))
        throw new Error('a control character is left');
    },
  },
];

test.each(TARGETS)('$name', fuzz, FUZZ_TIMEOUT_MS);
