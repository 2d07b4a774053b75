import { messagingService, type ProduceResponse } from '@geminga/protocol/grpc';
import { Client, credentials } from '@grpc/grpc-js';
import type { OpenSender } from './sender.ts';

/** One `Produce` call to one broker, as a generated stub makes it: no lookup, no retry and no resend. */
export function stubSender(address: string, topic: string): OpenSender {
  return (listener) => {
    const stub = new Client(address, credentials.createInsecure(), { 'grpc.enable_http_proxy': 0 });
    const { path, requestSerialize, responseDeserialize } = messagingService.produce;
    const call = stub.makeBidiStreamRequest(path, requestSerialize, responseDeserialize);
    call.on('error', (error) => listener.failed(error));
    call.on('data', ({ receipts }: ProduceResponse) => {
      for (const { error } of receipts) {
        if (error) listener.failed(new Error(error.message));
        else listener.confirmed();
      }
    });
    call.write({ open: { topic } });
    return {
      send: (text) => void call.write({ messages: [{ text }] }),
      close() {
        call.cancel();
        stub.close();
      },
    };
  };
}
