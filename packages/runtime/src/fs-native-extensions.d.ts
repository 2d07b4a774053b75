// Version 1.6 ships its own types, but crashes Node 20 as it loads.
declare module 'fs-native-extensions' {
  /** Takes an exclusive lock on the file, or returns false if it is held. Closing `fd` releases it. */
  export function tryLock(fd: number): boolean;
}
