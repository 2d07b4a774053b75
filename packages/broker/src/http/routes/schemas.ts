import { parseTopicName } from '@geminga/protocol';
import type { RegisteredSchema, SchemaUpload } from '@geminga/protocol/admin';
import { ignoring } from '../../admin/call.ts';
import { describeSchema } from '../../admin/schemas.ts';
import { fieldsOf, textOf } from '../body.ts';
import { Refusal } from '../refusal.ts';
import { type Call, namespaceOf, numberIn, Reply, type Route, route, V2 } from '../route.ts';
import { storedPropertiesOf } from '../stored-properties.ts';

const SUBJECT = `${V2}/schemas/:tenant/:namespace/:topic`;
const WITH_SCHEMA = { takesBody: true } as const;

export const schemaRoutes: Route[] = [
  route('GET', `${SUBJECT}/schema`, (call) => get(call, undefined)),
  route('GET', `${SUBJECT}/schema/:version`, (call) => get(call, numberIn(call, 'version'))),
  route('GET', `${SUBJECT}/schemas`, async (call) => {
    const { schemas } = await call.admin.listSchemas(call.principal, { topic: subjectOf(call) });
    return { getSchemaResponses: schemas.map(schemaJson) };
  }),
  route('POST', `${SUBJECT}/schema`, upload, WITH_SCHEMA),
  route('DELETE', `${SUBJECT}/schema`, remove, { query: ['force'] }),
  route('POST', `${SUBJECT}/compatibility`, check, WITH_SCHEMA),
  route('POST', `${SUBJECT}/version`, findVersion, WITH_SCHEMA),
];

/** Consumers with an `http://` address ask this too, so it takes no more rights than they have. */
async function get(call: Call, version: number | undefined): Promise<object> {
  const topic = subjectOf(call);
  return schemaJson(
    describeSchema(topic, version, await call.service.getSchema(call.principal, topic, version)),
  );
}

async function upload(call: Call): Promise<Reply> {
  return new Reply(200, { version: await call.admin.uploadSchema(call.principal, schemaIn(call)) });
}

async function remove(call: Call): Promise<Reply> {
  const request = { topic: subjectOf(call), force: call.query.flag('force') };
  return new Reply(200, await call.admin.deleteSchema(call.principal, request));
}

async function check(call: Call): Promise<Reply> {
  const { compatible, strategy, reason } = await call.admin.checkSchema(call.principal, schemaIn(call));
  return new Reply(202, { compatibility: compatible, schemaCompatibilityStrategy: strategy, reason });
}

async function findVersion(call: Call): Promise<Reply> {
  const found = await call.admin.lookupSchema(call.principal, schemaIn(call)).catch(ignoring('NotFound'));
  return new Reply(202, { version: found?.version ?? -1 });
}

/** These paths have no domain. */
function subjectOf(call: Call): string {
  return parseTopicName(`persistent://${namespaceOf(call)}/${call.name('topic')}`).full;
}

function schemaIn(call: Call): SchemaUpload {
  const fields = fieldsOf('a schema', call.body, ['type', 'schema', 'properties']);
  const type = textOf('type', fields.type);
  if (type === undefined) throw new Refusal(400, 'a schema needs a type');
  return {
    topic: subjectOf(call),
    type,
    definition: textOf('schema', fields.schema),
    properties: storedPropertiesOf('properties', fields.properties),
  };
}

function schemaJson({ version, type, createdAtMs, definition, properties }: RegisteredSchema): object {
  return { version, type, timestamp: createdAtMs, data: definition, properties };
}
