/* The messages of geminga/v1/admin.proto that are about what a topic stores. */

export interface MessagePosition {
  readonly ledgerId: number;
  readonly entryId: number;
  readonly batchIndex?: number | undefined;
  readonly batchSize?: number | undefined;
}

export interface FoundPosition {
  readonly position?: MessagePosition | undefined;
}

export interface PartitionEnd {
  readonly topic: string;
  readonly last?: MessagePosition | undefined;
}

export interface Inspection {
  readonly entry?: InspectedEntry | undefined;
}

export interface InspectedEntry {
  readonly position: MessagePosition;
  readonly storedTimeMs: number;
  readonly messages: readonly InspectedMessage[];
  readonly packed?: Buffer | undefined;
  readonly unacked?: Uint8Array | undefined;
  readonly unreadable?: string | undefined;
}

export interface InspectedMessage {
  readonly position: MessagePosition;
  readonly value?: Buffer | undefined;
  readonly key?: string | undefined;
  readonly binaryKey?: Buffer | undefined;
  readonly orderingKey?: Buffer | undefined;
  readonly properties: Readonly<Record<string, string>>;
  readonly producerName: string;
  readonly sequenceId: string;
  readonly publishTimeMs: number;
  readonly eventTimeMs?: number | undefined;
  readonly deliverAtMs?: number | undefined;
  readonly schemaVersion?: number | undefined;
}

export interface BrowsedPage {
  readonly messages: readonly BrowsedMessage[];
  readonly olderPageToken: string;
  readonly newerPageToken: string;
}

export interface BrowsedMessage {
  readonly position: MessagePosition;
  readonly key?: string | undefined;
  readonly properties: Readonly<Record<string, string>>;
  readonly producerName: string;
  readonly publishTimeMs: number;
  readonly eventTimeMs?: number | undefined;
  readonly deliverAtMs?: number | undefined;
  readonly schemaVersion?: number | undefined;
  readonly sizeBytes: number;
  readonly format: 'json' | 'text' | 'base64' | 'null' | 'unreadable';
  readonly value: string;
  readonly truncated: boolean;
  readonly problem?: string | undefined;
}

export interface PublishedMessage {
  readonly topic: string;
  readonly position?: MessagePosition | undefined;
}

/** The fields by which a request names an entry, or a message within it. */
export interface Mark {
  readonly position?: string | undefined;
  readonly batchIndex?: number | undefined;
  readonly excluded?: boolean | undefined;
}

export interface Cleared {
  readonly entries: number;
}
