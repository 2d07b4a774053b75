import * as admin from './admin.ts';
import * as bookie from './bookie.ts';
import * as broker from './broker.ts';
import * as completion from './completion.ts';
import * as consume from './consume.ts';
import * as formatLogs from './format-logs.ts';
import * as explain from './explain.ts';
import * as offloader from './offloader.ts';
import * as operator from './operator.ts';
import * as perf from './perf.ts';
import * as produce from './produce.ts';
import * as sql from './sql.ts';
import * as standalone from './standalone.ts';
import * as tokens from './tokens.ts';

export const ALL_COMMANDS = [
  standalone,
  broker,
  bookie,
  offloader,
  operator,
  produce,
  consume,
  sql,
  admin,
  explain,
  tokens,
  perf,
  formatLogs,
  completion,
];
