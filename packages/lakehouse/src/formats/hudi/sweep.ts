import {
  type Instant,
  parseTimelinePath,
  publishedPathOf,
  timelinePath,
  versionOfDataFile,
} from './layout.ts';
import { isPassedReservation } from './reservations.ts';
import { keptFiles, oldestKeptInstant, type TableState } from './state.ts';
import { FIRST_INSTANT } from './timeline.ts';

/** To be done in this order, or a replaced file would outlast the commit that hides it. */
export interface SweepPlan {
  readonly garbage: readonly string[];
  readonly expiredInstants: readonly string[];
  /** Expired replacecommits that have to stay, for the files that they added. */
  readonly toRestate: readonly Instant[];
}

/**
 * `paths` were listed after `state` was loaded. What is not needed in one state is needed in no later one, so the
 * plan stays safe however late it is carried out.
 *
 * Partition markers are never deleted: a later commit may be relying on one.
 */
export function planSweep(state: TableState, paths: readonly string[]): SweepPlan {
  const files = keptFiles(state);
  const neededPaths = new Set(files.flatMap((each) => [each.file.path, publishedPathOf(each)]));
  const garbage = paths.filter((path) => {
    const version = versionOfDataFile(path);
    if (version === undefined) return isPassedReservation(path, state.last.instant);
    return version <= state.last.version && !neededPaths.has(path);
  });

  const neededInstants = new Set([
    FIRST_INSTANT,
    state.schemaInstant,
    ...files.map(({ instant }) => instant),
  ]);
  const listed = new Set(paths);
  const expiredInstants: string[] = [];
  const toRestate: Instant[] = [];
  for (const path of paths) {
    const { instant, action } = parseTimelinePath(path) ?? {};
    if (instant === undefined || instant >= oldestKeptInstant(state)) continue;
    if (!neededInstants.has(instant)) expiredInstants.push(path);
    else if (action === 'replacecommit') {
      // It goes a sweep later than its stand-in comes, so that an engine's listing cannot miss both.
      if (listed.has(timelinePath(instant, 'commit'))) expiredInstants.push(path);
      else toRestate.push(instant);
    }
  }
  return { garbage, expiredInstants, toRestate };
}
