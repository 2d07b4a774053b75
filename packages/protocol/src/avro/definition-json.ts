import { invalidSchema, type SchemaInfo } from '../schemas.ts';

export const DEFINITION_DEPTH_MAX = 256;

/** The JSON of a definition, shallow enough to be walked by recursion. */
export function definitionJson({ type, definition }: SchemaInfo): unknown {
  let json: unknown;
  try {
    json = JSON.parse(new TextDecoder('utf-8', { fatal: true }).decode(definition));
  } catch (error) {
    throw invalidSchema(`the definition of the ${type} schema is not JSON: ${(error as Error).message}`);
  }
  checkDepth(json, 0);
  return json;
}

function checkDepth(json: unknown, depth: number): void {
  if (typeof json !== 'object' || json === null) return;
  if (depth === DEFINITION_DEPTH_MAX)
    throw invalidSchema(`the definition is nested more than ${DEFINITION_DEPTH_MAX} deep`);
  for (const inner of Object.values(json)) checkDepth(inner, depth + 1);
}
