#!/usr/bin/env node
// The bookie's image.
import * as bookie from './commands/bookie.ts';
import { runProgram } from './program.ts';

await runProgram([bookie]);
