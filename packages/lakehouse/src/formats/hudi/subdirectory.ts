import type { ObjectStore } from '../../stores/api.ts';

/** The objects under `directory`, which ends in a slash, as a store of their own. */
export function subdirectory(store: ObjectStore, directory: string): ObjectStore {
  return {
    url: `${store.url}/${directory.slice(0, -1)}`,
    read: (path, range) => store.read(directory + path, range),
    write: (path, bytes) => store.write(directory + path, bytes),
    create: (path, bytes) => store.create(directory + path, bytes),
    async *list(within) {
      for await (const { path, byteCount } of store.list(directory + within)) {
        yield { path: path.slice(directory.length), byteCount };
      }
    },
    delete: (paths) => store.delete(paths.map((path) => directory + path)),
  };
}
