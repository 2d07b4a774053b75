import { isIPv4 } from 'node:net';
import { directory, port, type SettingType } from '@geminga/runtime/settings';
import { Command, InvalidArgumentError } from 'commander';

/** The default ensemble. */
export const BOOKIES_MIN = 3;
const PROCESSES_MAX = 64;

export interface ClusterCommandOptions {
  readonly brokers: number;
  readonly bookies: number | undefined;
  readonly dataDir: string;
  readonly bind: string;
  readonly pulsarPort: number;
  readonly grpcPort: number;
  readonly httpPort: number;
}

type Parsing<T> = Pick<SettingType<T>, 'expected' | 'parse'>;

/** Its etcd asks nobody for a password. */
const loopback: Parsing<string> = {
  expected: 'a loopback address such as 127.0.0.1',
  parse: (text) => (isIPv4(text) && text.startsWith('127.') ? text : undefined),
};

export function parseClusterOptions(defaultDirectory: string): ClusterCommandOptions {
  return new Command('npm run cluster --')
    .description('Run etcd, bookies and brokers on this machine')
    .option('--brokers <count>', 'How many brokers', as(countFrom(1)), 2)
    .option(
      '--bookies <count>',
      `How many bookies (default: as many as have data, or ${BOOKIES_MIN})`,
      as(countFrom(BOOKIES_MIN)),
    )
    .option('--data-dir <dir>', 'Where data and logs are kept', as(directory), defaultDirectory)
    .option('--bind <host>', 'The loopback address to listen on', as(loopback), '127.0.0.1')
    .option('--pulsar-port <port>', "The first broker's port for Pulsar clients", as(port), 6650)
    .option('--grpc-port <port>', "The first broker's port for gRPC clients", as(port), 6660)
    .option('--http-port <port>', "The first broker's port for HTTP", as(port), 8080)
    .parse()
    .opts();
}

function countFrom(min: number): Parsing<number> {
  return {
    expected: `a number from ${min} to ${PROCESSES_MAX}`,
    parse: (text) => (/^\d+$/.test(text) && +text >= min && +text <= PROCESSES_MAX ? +text : undefined),
  };
}

function as<T>(type: Parsing<T>): (text: string) => T {
  return (text) => {
    const value = type.parse(text);
    if (value === undefined) throw new InvalidArgumentError(`It must be ${type.expected}.`);
    return value;
  };
}
