import { type Lakehouse, threadedLakehouse } from '@geminga/lakehouse';

export interface TieringOptions {
  readonly lakehouse: Lakehouse;
  /** False leaves offloading to `geminga offloader`. */
  readonly offloads: boolean;
  /** For a policy that names none. It may be relative to `dataDirectory`. */
  readonly defaultLocation?: string | undefined;
  /** Only standalone has one. Tables in it are recorded by a relative path, so that it can be moved. */
  readonly dataDirectory?: string | undefined;
}

export const DEFAULT_TIERING: TieringOptions = { lakehouse: threadedLakehouse(1, {}), offloads: true };
