import { type RunReading, withUnseenEnd } from '../../../task-source';

interface OpenRun {
  run: RunReading;
  /** When a later run in its lane was seen to have completed. */
  overtakenAt?: number;
}

const READ_AT_ONCE = 1000;
const MAX_OPEN = 10_000;
/** Results are written in the background, and not always in order. */
const RESULT_LAG_MS = 60_000;

/** The rows of a log whose runs have no end yet, by key. */
export class OpenRuns {
  private readonly runs = new Map<string, OpenRun>();

  constructor(private readonly laneOf: (run: RunReading) => string) {}

  /** The keys to read again now. When there are many they take turns. */
  due(): string[] {
    const due = [...this.runs].slice(0, READ_AT_ONCE);
    for (const [key, open] of due) {
      this.runs.delete(key);
      this.runs.set(key, open);
    }
    return due.map(([key]) => key);
  }

  /** Takes what the rows with these keys now say, with no run for one that has gone. Gives what there is to report. */
  update(read: [key: string, run: RunReading | undefined][], now: number): RunReading[] {
    const changed: RunReading[] = [];
    const lastCompleted = new Map<string, number>();
    for (const [key, run] of read) {
      const known = this.runs.get(key);
      const same = known?.run.id === run?.id;
      if (same && run?.endedAt === null) continue;
      if (known && !same) changed.push(withUnseenEnd(known.run));
      this.runs.delete(key);
      if (!run) continue;
      changed.push(run);
      if (run.endedAt === null) this.runs.set(key, { run });
      if (run.outcome === 'completed')
        lastCompleted.set(this.laneOf(run), Math.max(run.startedAt, lastCompleted.get(this.laneOf(run)) ?? 0));
    }

    // The row of a run whose process died stays open for good.
    const justRead = new Set(read.map(([key]) => key));
    for (const [key, open] of this.runs) {
      if ((lastCompleted.get(this.laneOf(open.run)) ?? 0) > open.run.startedAt) open.overtakenAt ??= now;
      const lost = justRead.has(key) && now - (open.overtakenAt ?? now) > RESULT_LAG_MS;
      if (!lost && this.runs.size <= MAX_OPEN) continue;
      this.runs.delete(key);
      changed.push(withUnseenEnd(open.run));
    }
    return changed;
  }
}
