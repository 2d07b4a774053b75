import type { MessageTags } from '../entry-fields.ts';
import type { Views } from '../views.ts';
import { FieldReader } from './field-reader.ts';
import type { StoredMessage } from './message.ts';

type Mutable<T> = { -readonly [Key in keyof T]: T[Key] };

/** Reads either kind of metadata, taking care of the fields that they have in common. */
export class MetadataReader extends FieldReader {
  /** Both are 0 without a key. */
  private keyAt = 0;
  private keyEnd = 0;
  private keyIsBase64 = false;
  private keyIsNull = false;

  constructor(
    views: Views,
    start: number,
    end: number,
    private readonly tags: MessageTags,
  ) {
    super(views, start, end);
  }

  /** Fills in `message` up to a field of another kind, and returns its tag. Undefined at the end. */
  nextOther(message: Mutable<StoredMessage>): number | undefined {
    const { tags } = this;
    while (!this.done) {
      const field = this.uint();
      if (field === tags.sequenceId) message.sequenceId = this.uint64();
      else if (field === tags.property) this.property(message.properties);
      else if (field === tags.key) this.noteKey();
      else if (field === tags.eventTime) message.eventTimeMs = this.uint64();
      else if (field === tags.orderingKey) message.orderingKey = this.slice();
      else if (field === tags.keyIsBase64) this.keyIsBase64 = this.uint() !== 0;
      else if (field === tags.keyIsNull) this.keyIsNull = this.uint() !== 0;
      else if (field === tags.nullValue) message.nullValue = this.uint() !== 0;
      else return field;
    }
    if (this.keyEnd > 0 && !this.keyIsNull) this.fillInKey(message);
    return undefined;
  }

  private noteKey(): void {
    this.keyEnd = this.fieldEnd();
    this.keyAt = this.position;
    this.position = this.keyEnd;
  }

  private fillInKey(message: Mutable<StoredMessage>): void {
    const { views, keyAt, keyEnd } = this;
    if (this.keyIsBase64)
      message.binaryKey = Buffer.from(views.bytes.toString('latin1', keyAt, keyEnd), 'base64');
    else if (this.isUtf8(keyAt, keyEnd)) message.key = this.decode(keyAt, keyEnd);
    // The C++ client lets any bytes through as a key.
    else message.binaryKey = views.of(keyAt, keyEnd);
  }
}
