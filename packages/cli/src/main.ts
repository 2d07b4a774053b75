#!/usr/bin/env node
import { Command } from 'commander';
import * as admin from './commands/admin.ts';
import * as bookie from './commands/bookie.ts';
import * as broker from './commands/broker.ts';
import * as consume from './commands/consume.ts';
import * as operator from './commands/operator.ts';
import * as perf from './commands/perf.ts';
import * as produce from './commands/produce.ts';
import * as standalone from './commands/standalone.ts';
import { exitWith, failureLine } from './failure.ts';
import { VERSION } from './version.ts';

const program = new Command('geminga')
  .description("A messaging system with Apache Pulsar's architecture, for gRPC and Pulsar clients")
  .version(VERSION)
  .configureOutput({ outputError: (message, write) => write(failureLine(message.replace(/^error: /, ''))) });

// A command's module only declares it. Its action imports the rest, so each loads no more than it needs.
standalone.register(program);
broker.register(program);
bookie.register(program);
operator.register(program);
produce.register(program);
consume.register(program);
admin.register(program);
perf.register(program);

process.on('uncaughtException', exitWith);
await program.parseAsync().catch(exitWith);
