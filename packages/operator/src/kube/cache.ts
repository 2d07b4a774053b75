import { type Clock, type Logger, Signal, type Timer } from '@geminga/runtime';
import {
  type KubernetesListObject,
  type KubernetesObject,
  ListWatch,
  type Watch,
} from '@kubernetes/client-node';
import { type KubeApi, pathOf, type Scope } from './api.ts';
import { keyOf, type Kind, type KubeObject } from './objects.ts';

const RESTART_DELAY_MS = 2000;

export interface CacheContext {
  readonly api: KubeApi;
  readonly watch: Watch;
  readonly clock: Clock;
  readonly logger: Logger;
}

/** Finds objects by something other than their name. */
export type Index<Object> = (key: string) => Object[];

/** The objects of one kind, as its watches last showed them. */
export class Cache<Object extends KubeObject> {
  /** With the object before and after. One of them is undefined if it is new or gone. */
  readonly changed = new Signal<[before: Object | undefined, after: Object | undefined]>();
  private readonly objects = new Map<string, Object>();
  private readonly stops: (() => void)[] = [];

  constructor(
    private readonly kind: Kind<Object>,
    private readonly context: CacheContext,
  ) {}

  get(key: string): Object | undefined {
    return this.objects.get(key);
  }

  all(): Object[] {
    return [...this.objects.values()];
  }

  /** Call it before `start`, and before subscribing to changes. */
  index(keyFor: (object: Object) => string): Index<Object> {
    const groups = new Map<string, Set<Object>>();
    this.changed.subscribe((before, after) => {
      if (before) {
        const group = groups.get(keyFor(before));
        if (group?.delete(before) && group.size === 0) groups.delete(keyFor(before));
      }
      if (after) groups.set(keyFor(after), (groups.get(keyFor(after)) ?? new Set<Object>()).add(after));
    });
    return (key) => [...(groups.get(key) ?? [])];
  }

  /** Rejects unless every scope can be listed. From then on it keeps trying by itself. */
  async start(scopes: readonly Scope[] = [{}]): Promise<void> {
    await Promise.all(scopes.map((scope) => this.follow(scope)));
  }

  close(): void {
    for (const stop of this.stops) stop();
  }

  private async follow(scope: Scope): Promise<void> {
    const { api, watch, clock, logger } = this.context;
    let first: object | undefined = await api.list(this.kind, scope);
    const list = async (): Promise<KubernetesListObject<KubernetesObject>> => {
      const listed = first ?? (await api.list(this.kind, scope));
      first = undefined;
      return listed as KubernetesListObject<KubernetesObject>;
    };
    const informer = new ListWatch(
      pathOf(this.kind, scope.namespace),
      watch,
      list,
      false,
      scope.labelSelector,
    );
    let restart: Timer | undefined;
    let isStopped = false;
    informer.on('add', (object) => this.put(object as unknown as Object));
    informer.on('update', (object) => this.put(object as unknown as Object));
    informer.on('delete', (object) => this.remove(object as unknown as Object));
    // The informer stops at its first error.
    informer.on('error', (error: unknown) => {
      if (isStopped) return;
      logger.warn({ kind: this.kind.kind, reason: String(error) }, 'a watch was cut off');
      restart?.cancel();
      restart = clock.after(RESTART_DELAY_MS, () => void informer.start());
    });
    this.stops.push(() => {
      isStopped = true;
      restart?.cancel();
      void informer.stop();
    });
    await informer.start();
  }

  private put(object: Object): void {
    // They are most of an object's size, and a write that leaves them out keeps them.
    delete (object.metadata as { managedFields?: unknown }).managedFields;
    const before = this.objects.get(keyOf(object));
    this.objects.set(keyOf(object), object);
    this.changed.emit(before, object);
  }

  private remove(object: Object): void {
    const before = this.objects.get(keyOf(object));
    if (this.objects.delete(keyOf(object))) this.changed.emit(before, undefined);
  }
}
