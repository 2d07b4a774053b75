export type * from './api.ts';
export { directoryOf } from './names.ts';
export { locationUnder, parseLocation } from './stores/location.ts';
export { threadedLakehouse } from './threads/threaded.ts';
export { upsertPlaceOf } from './upsert/place.ts';
