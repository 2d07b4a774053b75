import { StreamDecoder } from '@grpc/grpc-js/build/src/stream-decoder.js';

const BETWEEN_MESSAGES = 0;
const NOTHING = Buffer.alloc(0);

interface DecoderState {
  readonly readState: number;
  readCompressFlag: Buffer;
  readPartialMessage: Buffer[];
  write: (this: DecoderState, data: Buffer) => Buffer[];
}

/**
 * grpc-js keeps the pieces of each call's last message until the next one begins, and with them the socket reads
 * that they are views of. Every idle forwarded consumer would hold on to an entry, which no budget counts.
 */
export function forgetDecodedMessages(): void {
  const prototype = StreamDecoder.prototype as unknown as DecoderState;
  const { write } = prototype;
  prototype.write = function (data) {
    const messages = write.call(this, data);
    if (this.readState === BETWEEN_MESSAGES) {
      this.readCompressFlag = NOTHING;
      this.readPartialMessage = [];
    }
    return messages;
  };
}
