import type { ReactNode } from 'react';
import { useAdmin } from '../../api/queries.ts';
import { dateTime } from '../../text/format.ts';
import { indentJson } from '../../text/indent-json.ts';
import { Empty, Loaded } from '../../ui/loaded.tsx';
import { Card } from '../../ui/page.tsx';
import { Paged } from '../../ui/paged.tsx';
import { Badge, TextBlock } from '../../ui/text.tsx';
import { Properties } from './properties.tsx';

const PAGE_VERSIONS = 10;

export function Schemas({ topic }: { topic: string }): ReactNode {
  const listed = useAdmin('listSchemas', { topic });
  return (
    <Card title="Schemas">
      <Loaded query={listed} what="the schemas">
        {({ schemas }) =>
          schemas.length === 0 ? (
            <Empty>It has no schema, so its messages are plain bytes.</Empty>
          ) : (
            <Paged label="schemas" items={schemas.toReversed()} size={PAGE_VERSIONS}>
              {(shown) =>
                shown.map(({ version, type, definition, properties, createdAtMs }) => (
                  <details key={version} open={version === schemas.at(-1)?.version}>
                    <summary>
                      <strong>Version {version}</strong> <Badge>{type}</Badge>
                      <span className="muted">{dateTime(createdAtMs)}</span>
                    </summary>
                    <Properties properties={properties} />
                    {definition !== '' && (
                      <TextBlock label={`Version ${version}`}>{indentJson(definition)}</TextBlock>
                    )}
                  </details>
                ))
              }
            </Paged>
          )
        }
      </Loaded>
    </Card>
  );
}
