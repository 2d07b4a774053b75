import { GemingaError } from '@geminga/protocol';
import type { TopicSource } from '../api.ts';
import type { Abilities, TableSchema } from '../schema.ts';
import type { Binding } from '../values/api.ts';
import { bind } from '../values/bind.ts';

/** A client can name any version, and each costs a look-up. A topic has no more than this. */
const VERSIONS_MAX = 2000;

/** The versions of a topic's schema that one commit meets, and the table's schema as they extend it. */
export class Bindings {
  private readonly byVersion = new Map<number, Binding | null>();

  constructor(
    public schema: TableSchema,
    private readonly abilities: Abilities,
    private readonly source: Pick<TopicSource, 'schemaOf'>,
  ) {}

  /** Null if the version cannot be used, and undefined until it is loaded. */
  of(version: number): Binding | null | undefined {
    const binding = this.byVersion.get(version);
    return binding === undefined && this.byVersion.size >= VERSIONS_MAX ? null : binding;
  }

  async load(version: number): Promise<Binding | null> {
    const info = await this.source.schemaOf(version);
    let binding: Binding | null = null;
    try {
      if (info) binding = bind(this.schema, info, this.abilities);
    } catch (error) {
      if (GemingaError.from(error).code !== 'InvalidSchema') throw error;
    }
    this.schema = binding?.schema ?? this.schema;
    this.byVersion.set(version, binding);
    return binding;
  }
}
