import type { Client } from '@geminga/client';
import { oneOf, type SettingType } from '@geminga/runtime/settings';
import { InvalidArgumentError, Option, type Command } from 'commander';
import { accessFrom, addAccessFlags, type AccessFlags } from './access-flags.ts';
import { withChoices } from './flag-choices.ts';

/** Long enough for a server that is just starting, and short enough for a person who mistyped its address. */
const OPERATION_TIMEOUT_MS = 5000;

/** The flags of every command that talks to a broker. */
export interface ClientFlags extends AccessFlags {
  readonly output: 'table' | 'json';
}

export function addClientFlags(command: Command, formats: readonly string[] = ['table', 'json']): Command {
  const format = oneOf('format', formats);
  command
    .addOption(
      new Option(
        '--url <host:port>',
        "A broker's gRPC address, or several with commas between; grpcs:// means TLS",
      )
        .default('localhost:6660')
        .env('GEMINGA_URL'),
    )
    .option(
      '--output <format>',
      `${formats.slice(0, -1).join(', ')} or ${formats.at(-1) ?? ''}`,
      parseAs(format),
      'table',
    );
  return addAccessFlags(command);
}

/** The flags of the commands that publish or receive. */
export interface MessagingFlags extends ClientFlags {
  readonly routing: 'direct' | 'forwarded';
}

export function addMessagingFlags(command: Command): Command {
  return addClientFlags(command).option(
    '--routing <way>',
    "direct: go to the topic's owner if it can be reached; forwarded: connect to --url only",
    parseAs(oneOf('way', ['direct', 'forwarded'])),
    'direct',
  );
}

/** Runs `work` with a client, and closes that however the work ends. */
export async function withClient<T>(flags: MessagingFlags, work: (client: Client) => Promise<T>): Promise<T> {
  const { Client } = await import('@geminga/client');
  const client = new Client({
    ...accessFrom(flags),
    routing: flags.routing,
    operationTimeoutMs: OPERATION_TIMEOUT_MS,
  });
  const result = await work(client).catch(async (error: unknown) => {
    // The first failure is the one to report.
    await client.close().catch(() => undefined);
    throw error;
  });
  await client.close();
  return result;
}

/** Makes a parser for a flag's value. */
export function parseAs<T>(
  type: Pick<SettingType<T>, 'expected' | 'parse' | 'choices'>,
): (text: string) => T {
  return withChoices(type.choices, (text: string) => {
    const value = type.parse(text);
    if (value === undefined) throw new InvalidArgumentError(`It must be ${type.expected}.`);
    return value;
  });
}

export function wholeNumber(min: number): (text: string) => number {
  return parseAs({
    expected: `a whole number, at least ${min}`,
    parse: (text) => (/^\d{1,15}$/.test(text) && Number(text) >= min ? Number(text) : undefined),
  });
}
