import { FrameRing } from './frame-ring.ts';
import { ACK_INBOX, NatsReplies, STREAM } from './nats-replies.ts';
import { payloadAt } from './payloads.ts';
import type { Publisher } from './publisher.ts';
import { RawPublisher } from './raw-publisher.ts';
import { Wire } from './wire.ts';

/** One-letter subjects and one fixed inbox are the least work that a NATS server can be given. */
const SUBJECT = 's';
const API_INBOX = 'b';
const CRLF = Buffer.from('\r\n');

/** Creates a stream with file storage, at its defaults otherwise, and publishes to it. */
export async function openNatsPublisher(port: number, messageBytes: number): Promise<Publisher> {
  const head = Buffer.from(`PUB ${SUBJECT} ${ACK_INBOX} ${messageBytes}\r\n`);
  const ring = new FrameRing({ messageBytes, batchSize: 1 }, (index) =>
    Buffer.concat([head, payloadAt(index, messageBytes), CRLF]),
  );
  const replies = new NatsReplies((text) => wire.write(text));
  const wire: Wire = new Wire(port, (bytes) => replies.parse(bytes));

  const config = JSON.stringify({ name: STREAM, subjects: [SUBJECT], storage: 'file' });
  wire.write(`CONNECT ${JSON.stringify({ verbose: false, pedantic: false })}\r\n`);
  wire.write(`SUB ${ACK_INBOX} 1\r\nSUB ${API_INBOX} 2\r\n`);
  wire.write(`PUB $JS.API.STREAM.CREATE.${STREAM} ${API_INBOX} ${config.length}\r\n${config}\r\n`);
  await wire.until(() => replies.answers.length > 0);
  const { error } = JSON.parse(replies.answers.join('')) as { error?: { description: string } };
  if (error) throw new Error(`JetStream refused the stream: ${error.description}`);
  return new RawPublisher(wire, ring, replies);
}
