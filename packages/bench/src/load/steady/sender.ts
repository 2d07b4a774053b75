/** One kind of client, reduced to what a steady publisher needs. */
export interface Sender {
  /** Does not wait. The client keeps the message, and resends it as it sees fit. */
  send(value: string): void;
  close(): unknown;
}

export interface SenderListener {
  /** Once for each message, in order. */
  confirmed(): void;
  /** A failure that the client showed to its application. */
  failed(error: Error): void;
}

export type OpenSender = (listener: SenderListener) => Sender | Promise<Sender>;
