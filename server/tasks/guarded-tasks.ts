import { shortHolder } from '@/lib/holder-id';
import { toInstant } from '@/lib/instant';
import type { Concern } from '@/lib/schemas/concerns';
import { groupBy } from '../group-by';
import type { Hold } from '../locks/holds';
import type { EndedHold, SourceLocks } from '../locks/source-locks';
import type { TrackedLock } from '../locks/tracked-lock';
import { type RunReading, type TaskReading, withUnseenEnd } from '../sources/task-source';
import { NO_ACTIONS, readingOf } from './defined-reading';
import { HoldStarts, isDoubtful, neverExpires, READING_LAG_MS, runIdOf } from './hold-starts';
import type { RunLog } from './run-log';
import { timingOf } from './schedule-check';
import { runLimitMs, usualRunMs } from './task-concerns';
import type { Defined } from './task-definitions';
import type { TaskIndex } from './task-index';
import { Timetable, timetableOf } from './timetable';

const UNTIMED_RUN_MS = 3_600_000;
const MAX_UNRECORDED = 10_000;

/** The tasks that the locks and markers of one source guard. Each hold is a run. */
export class GuardedTasks {
  private readonly observer: ReturnType<TaskIndex['observerFor']>;
  private defined: Defined[] = [];
  /** By name, for the names that guard a task. */
  private readonly held = new Map<string, Set<TrackedLock>>();
  private ended: EndedHold[] = [];
  private readonly starts: HoldStarts;

  constructor(
    private readonly locks: SourceLocks,
    index: TaskIndex,
    private readonly runs: RunLog,
  ) {
    this.observer = index.observerFor(locks.source);
    this.starts = new HoldStarts(locks, runs, this.observer.watch, index.stalls);
  }

  define(all: readonly Defined[]): void {
    const own = all.filter(({ source }) => source === this.locks.source.id);
    for (const { key } of this.defined) if (!own.some((each) => each.key === key)) this.observer.forget(key);
    this.defined = own;
    this.held.clear();
    for (const { lock = '' } of own) this.held.set(lock, new Set());
    if (own.length) for (const lock of this.locks.locks.values()) this.lockChanged(lock);
    for (const task of own) this.observer.observe(this.readingOf(task, Date.now()), NO_ACTIONS);
  }

  lockChanged(lock: TrackedLock): void {
    const namesakes = this.held.get(lock.reading.name);
    if (lock.ended) namesakes?.delete(lock);
    else namesakes?.add(lock);
  }

  holdEnded(ended: EndedHold): void {
    if (this.held.has(ended.name) && this.ended.length < MAX_UNRECORDED) this.ended.push(ended);
  }

  async tick(now: number): Promise<void> {
    const sighted = [...this.ended];
    const forced = await Promise.all(sighted.map(({ hold }) => hold.forced));
    this.starts.followSource();
    if (!this.defined.length) return;
    const live = this.locks.source.status().state === 'live';
    const ended = sighted.map((each, index): EndedHold => (forced[index] ? { ...each, outcome: 'unknown' } : each));
    const endedByName = groupBy(ended, ({ name }) => name);
    const runs = this.defined.flatMap((task): RunReading[] => [
      ...(endedByName.get(task.lock ?? '') ?? []).map(({ hold, endedAt, outcome }) => ({
        ...this.runOf(task, hold),
        endedAt,
        outcome: outcome === 'unknown' ? outcome : ('ran' as const),
      })),
      ...this.locksOf(task).flatMap((lock) =>
        lock.holds.filter((hold) => hold.exact || !isDoubtful(lock)).map((hold) => this.runOf(task, hold, lock)),
      ),
    ]);
    await this.observer.record([...runs, ...(live && this.ended.length === sighted.length ? this.lost(runs) : [])]);
    this.ended.splice(0, sighted.length);

    for (const task of this.defined) this.observer.observe(this.readingOf(task, now), NO_ACTIONS);
    if (live) this.observer.caughtUp(Math.max(now - READING_LAG_MS, this.locks.watchedSince));
  }

  /** Open runs that have left no word of their end. One that is reported afresh must not double itself. */
  private lost(current: readonly RunReading[]): RunReading[] {
    const keys = new Set(this.defined.map(({ key }) => key));
    const ids = new Set(current.map(({ taskKey, id }) => taskKey + id));
    return this.observer
      .openRuns()
      .filter(({ taskKey, id }) => keys.has(taskKey) && !ids.has(taskKey + id))
      .map((run) => ({ ...withUnseenEnd(run), catchingUp: true }));
  }

  private locksOf({ lock = '' }: Defined): TrackedLock[] {
    return [...(this.held.get(lock) ?? [])];
  }

  private runOf(task: Defined, hold: Hold, lock?: TrackedLock): RunReading {
    const { holder, group } = hold;
    const start = this.starts.of(task, hold, lock);
    const place = { taskKey: task.key, taskName: task.name, id: runIdOf(start.startedAt, holder) };
    return { ...place, ...start, endedAt: null, outcome: 'running', host: group ?? shortHolder(holder) };
  }

  private readingOf(task: Defined, now: number): TaskReading {
    const { lock: name = '' } = task;
    const locks = this.locksOf(task);
    const blindMs = this.locks.source.locks?.blindMs(name) ?? Number.POSITIVE_INFINITY;
    this.starts.noteBlindness(name, blindMs, now);
    return {
      ...readingOf(task),
      blindMs,
      lock: { id: locks[0]?.id ?? null, name },
      concerns: locks.flatMap((lock) => this.stuckFlag(task, lock) ?? []).slice(0, 1),
    };
  }

  /** A lock that nothing will free is stuck once it has outlived its run: past the next time, or far past the usual length. */
  private stuckFlag(task: Defined, lock: TrackedLock): Concern | undefined {
    const { key, expectedRunMs } = task;
    const [hold] = lock.holds;
    const timetable = timetableOf(timingOf(task));
    if (!hold || !neverExpires(lock) || !(timetable instanceof Timetable)) return undefined;
    const { startedAt, extra } = this.starts.of(task, hold, lock);
    const plannedAt = timetable.slotOf(startedAt);
    // One that was already held when first seen was taken at a planned time, at the latest at the last.
    const began = extra ? Math.min(plannedAt, startedAt) : startedAt;
    const runs = this.runs.of(this.locks.source.id, key);
    const limitAt = began + (runLimitMs(expectedRunMs, runs) ?? UNTIMED_RUN_MS);
    // Some tasks take longer than their period as a matter of course.
    const overrunAt = Math.max(timetable.after(plannedAt)?.at ?? limitAt, began + 2 * (usualRunMs(runs) ?? 0));
    const stuckAt = expectedRunMs ? limitAt : Math.min(limitAt, overrunAt + READING_LAG_MS);
    if (this.starts.heldUntil(lock) <= stuckAt) return undefined;
    return { code: 'stuck-flag', since: toInstant(hold.since), detail: hold.group ?? shortHolder(hold.holder) };
  }
}
