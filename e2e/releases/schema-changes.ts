// Finds what a JSON Schema, of a CRD or of the chart's values, no longer takes or now treats differently.
import { isDeepStrictEqual as isSame } from 'node:util';

type Schema = Record<string, any>;

const show = (value: unknown) => (value === undefined ? 'none' : JSON.stringify(value));
const UPPER_BOUNDS = ['maximum', 'maxLength', 'maxItems', 'maxProperties'];
const LOWER_BOUNDS = ['minimum', 'minLength', 'minItems', 'minProperties'];
/** These can go. Whether another value takes all that the old one did cannot be worked out. */
const RESTRICTIONS = ['pattern', 'format', 'multipleOf', 'uniqueItems', 'const'];
/** These can come. */
const ALLOWANCES = ['nullable', 'x-kubernetes-int-or-string', 'x-kubernetes-preserve-unknown-fields'];
const PROSE = ['description', 'title', 'example', 'examples', 'externalDocs', '$comment', 'deprecated'];
const STRUCTURE = [
  'type',
  'enum',
  'required',
  'properties',
  'items',
  'additionalProperties',
  'propertyNames',
];
const RULES = 'x-kubernetes-validations';
const UNDERSTOOD = [UPPER_BOUNDS, LOWER_BOUNDS, RESTRICTIONS, ALLOWANCES, PROSE, STRUCTURE, RULES].flat();

/** A line for each incompatible change, which starts with its place under `path`. */
export function schemaChanges(was: Schema, now: Schema, path: string): string[] {
  const own = [...ofValues(was, now), ...ofKeywords(was, now)];
  return [...own.map((change) => `${path}: ${change}`), ...ofParts(was, now, path)];
}

function* ofValues(was: Schema, now: Schema): Generator<string> {
  const types = [now.type].flat();
  const isTaken = (type) =>
    types.includes(type) ||
    (type === 'integer' && types.includes('number')) ||
    (now.type === undefined && (!now['x-kubernetes-int-or-string'] || ['integer', 'string'].includes(type)));
  if (!isSame(was.type, now.type) && ![was.type].flat().every(isTaken)) {
    yield `its type was ${show(was.type)}, and is ${show(now.type)}`;
  }
  if (was.type === undefined && now['x-kubernetes-int-or-string'] && !was['x-kubernetes-int-or-string']) {
    yield 'it now takes only integers and strings';
  }
  if (now.enum && !was.enum) yield 'it now takes only some values';
  for (const value of (now.enum && was.enum) ?? []) {
    if (!now.enum.some((each) => isSame(each, value))) yield `the value ${show(value)} is gone`;
  }
  for (const name of now.required ?? []) {
    if (!was.required?.includes(name)) yield `${name} is now required`;
  }
  const rules = (schema: Schema) =>
    (schema[RULES] ?? []).map(({ rule, optionalOldSelf }) => show([rule, optionalOldSelf]));
  for (const [index, rule] of rules(now).entries()) {
    if (!rules(was).includes(rule)) yield `it has the new rule ${now[RULES][index].rule}`;
  }
}

function* ofKeywords(was: Schema, now: Schema): Generator<string> {
  for (const keyword of new Set([...Object.keys(was), ...Object.keys(now)])) {
    const [before, after] = [was[keyword], now[keyword]];
    const isBreaking =
      (UPPER_BOUNDS.includes(keyword) && after < (before ?? Infinity)) ||
      (LOWER_BOUNDS.includes(keyword) && after > (before ?? (keyword === 'minimum' ? -Infinity : 0))) ||
      (RESTRICTIONS.includes(keyword) && after !== undefined) ||
      (ALLOWANCES.includes(keyword) && before) ||
      // Such as a default, or how lists are merged. So a keyword that is new to us is never passed over.
      !UNDERSTOOD.includes(keyword);
    if (isBreaking && !isSame(before, after))
      yield `its ${keyword} was ${show(before)}, and is ${show(after)}`;
  }
}

function* ofParts(was: Schema, now: Schema, path: string): Generator<string> {
  for (const [name, field] of Object.entries<Schema>(was.properties ?? {})) {
    const kept = now.properties?.[name];
    yield* kept ? schemaChanges(field, kept, `${path}.${name}`) : [`${path}.${name}: it is gone`];
  }
  // A new field of a map, or of an object that keeps whatever it is given, takes the place of what could be there.
  const others = was.additionalProperties ?? was['x-kubernetes-preserve-unknown-fields'];
  for (const [name, field] of Object.entries<Schema>(now.properties ?? {})) {
    if (others && !was.properties?.[name])
      yield* schemaChanges(others === true ? {} : others, field, `${path}.${name}`);
  }
  for (const [keyword, step] of [
    ['items', '[]'],
    ['additionalProperties', '.*'],
    ['propertyNames', ' (names)'],
  ] as const) {
    const [before, after] = [was[keyword], now[keyword]];
    if (before === false || isSame(before, after)) continue;
    // The API server drops the entries of a map that has lost their schema.
    const isPruned = keyword === 'additionalProperties' && after === undefined;
    if (after === false || isPruned) yield `${path}${step}: it is gone`;
    else yield* schemaChanges(asSchema(before), asSchema(after), path + step);
  }
}

const asSchema = (schema: Schema | true | undefined): Schema => (typeof schema === 'object' ? schema : {});

/** The same for two sets of CustomResourceDefinitions. */
export function* crdChanges(released: readonly Schema[], current: readonly Schema[]): Generator<string> {
  for (const { metadata, spec: was } of released) {
    const { kind } = was.names;
    const now = current.find((crd) => crd.metadata.name === metadata.name)?.spec;
    if (!now) {
      yield `${kind}: it is gone`;
      continue;
    }
    yield* lost({ scope: was.scope, names: was.names }, now, kind);
    for (const version of was.versions.filter(({ served }) => served)) {
      const path = `${kind}/${version.name}`;
      const kept = now.versions.find(({ name, served }) => served && name === version.name);
      if (!kept) {
        yield `${path}: it is gone`;
        continue;
      }
      const { subresources, selectableFields } = version;
      yield* lost({ subresources, selectableFields }, kept, path);
      // With it, a write to the resource itself no longer sets the status.
      if (kept.subresources?.status && !subresources?.status) yield `${path}.subresources.status: it is new`;
      yield* schemaChanges(version.schema.openAPIV3Schema, kept.schema.openAPIV3Schema, path);
    }
  }
}

/** Whatever `was` has that `now` lacks, or has differently. */
function* lost(was, now, path: string): Generator<string> {
  if (was === undefined) return;
  if (now === undefined) yield `${path}: it is gone`;
  else if (Array.isArray(was)) {
    for (const item of was)
      if (!now.some((each) => isSame(each, item))) yield `${path}: ${show(item)} is gone`;
  } else if (typeof was === 'object') {
    for (const [name, part] of Object.entries(was)) yield* lost(part, now[name], `${path}.${name}`);
  } else if (was !== now) yield `${path}: it was ${show(was)}, and is ${show(now)}`;
}
