#!/usr/bin/env node
import { ALL_COMMANDS } from './commands/all.ts';
import { runProgram } from './program.ts';

await runProgram(ALL_COMMANDS);
