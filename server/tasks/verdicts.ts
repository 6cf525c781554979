import type { Verdict } from '@/lib/schemas/tasks';
import { groupBy } from '../group-by';
import type { Slot } from './cron-schedule';
import type { Run } from './run-log';

/** A planned time, with the runs that were for it. */
export interface Turn {
  at: number;
  runs: Run[];
  /** Those of them that did the same work. */
  doubles: Run[];
  verdict: Verdict;
}

type MayDouble = (run: Run) => boolean;

/** A host whose clock is ahead starts early. */
const MOST_EARLY_MS = 60_000;

/** From when a run counts as being for the slot at `at` rather than for the one before. */
export function opensAt(at: number, before: number | undefined): number {
  return at - Math.min((at - (before ?? 0)) / 4, MOST_EARLY_MS);
}

export function plannedAt({ scheduledAt, startedAt }: Run): number {
  return scheduledAt ?? startedAt;
}

/** Gives each run to its slot. The first slot only bounds the second, unless it is all that there is. */
export function turnsOf(slots: readonly Slot[], runs: readonly Run[], mayDouble: MayDouble): Turn[] {
  const planned = runs.filter(({ extra }) => !extra);
  return slots.map(({ at }, index) => {
    const next = slots[index + 1];
    const [from, to] = [
      opensAt(at, slots[index - 1]?.at ?? (next && 2 * at - next.at)),
      next ? opensAt(next.at, at) : Number.POSITIVE_INFINITY,
    ];
    // A time that was missed under an earlier schedule is not this one.
    const isOwn = (run: Run): boolean =>
      run.outcome === 'missed' ? run.startedAt === at : plannedAt(run) >= from && plannedAt(run) < to;
    return turnOf(at, planned.filter(isOwn), mayDouble);
  });
}

/** Where the planned times cannot be worked out, the runs themselves give them. */
export function turnsOfRuns(runs: readonly Run[]): Turn[] {
  return [...groupBy(runs, plannedAt)].sort(([a], [b]) => a - b).map(([at, own]) => turnOf(at, own, () => true));
}

function doublesAmong(runs: readonly Run[], mayDouble: MayDouble): Run[] {
  if (runs.length < 2) return [];
  const planned = runs.filter((run) => !run.extra && !run.catchingUp && mayDouble(run));
  const byWork = groupBy(planned, ({ scheduledAt, shard }) => `${scheduledAt} ${shard}`);
  return [...byWork.values()].find(({ length }) => length > 1) ?? [];
}

function turnOf(at: number, all: readonly Run[], mayDouble: MayDouble): Turn {
  const runs = all.filter(({ outcome }) => outcome !== 'missed');
  const doubles = doublesAmong(runs, mayDouble);
  // A run that comes after its time was given up on makes that time late, not missed.
  const verdict = doubles.length ? 'doubled' : runs.length ? verdictOn(runs) : all.length ? 'missed' : 'unknown';
  return { at, runs, doubles, verdict };
}

function verdictOn(runs: readonly Run[]): Verdict {
  const worst = (['failed', 'running'] as const).find((outcome) => runs.some((run) => run.outcome === outcome));
  return worst ?? (runs.every(({ outcome }) => outcome === 'completed') ? 'completed' : 'ran');
}
