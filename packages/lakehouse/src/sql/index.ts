export type * from './api.ts';
export { runQuery } from './query.ts';
export { Members, Numeral } from './values.ts';
