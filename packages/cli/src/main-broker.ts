#!/usr/bin/env node
// The broker's image, which also serves as the offloader's and the client's.
import * as admin from './commands/admin.ts';
import * as broker from './commands/broker.ts';
import * as consume from './commands/consume.ts';
import * as explain from './commands/explain.ts';
import * as offloader from './commands/offloader.ts';
import * as perf from './commands/perf.ts';
import * as produce from './commands/produce.ts';
import * as tokens from './commands/tokens.ts';
import { runProgram } from './program.ts';

await runProgram([broker, offloader, produce, consume, admin, explain, tokens, perf]);
