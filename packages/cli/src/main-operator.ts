#!/usr/bin/env node
// The operator's image.
import * as operator from './commands/operator.ts';
import { runProgram } from './program.ts';

await runProgram([operator]);
