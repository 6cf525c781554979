import { setImmediate } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { chunksOf } from '../chunks';
import { groupBy } from '../group-by';
import type { HistoryLog, HistoryRow } from '../history/history-log';
import { itemId, parseItemId } from '../item-id';
import type { Mask } from '../masking/mask';
import type { RunReading } from '../sources/task-source';
import { readSetting, writeSetting } from '../store/settings';
import type { Store } from '../store/store';

/** What a source reported, or Lockwatch's own finding that a time passed with no run. */
export interface Run extends Omit<RunReading, 'outcome'> {
  outcome: RunReading['outcome'] | 'missed';
  /** The schedule that its task had at the time. */
  plan?: string;
}

interface Recording {
  position?: { name: string; value: string };
  /** Left out of history, where something else already puts it. */
  filedElsewhere?(run: Run): boolean;
}

type BySource = Map<string, Map<string, readonly Run[]>>;

const ROWS_AT_ONCE = 500;
const ENDED_KEPT = 100;
const OPEN_KEPT = 1000;
const ERROR_LENGTH = 2000;
export const NO_RUNS: readonly Run[] = [];

/** Each task's latest runs, oldest first, in memory and in the store. Ended ones also go to history, once. */
export class RunLog {
  private readonly bySource: BySource = new Map();
  /** Of the tasks that have any. */
  private readonly openBySource: BySource = new Map();
  private writing: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly store: Store,
    private readonly history: HistoryLog,
    private readonly mask: Mask,
  ) {}

  async load(): Promise<void> {
    const rows = await this.store.selectFrom('taskRuns').select(['subject', 'run']).orderBy('startedAt').execute();
    for (const [subject, own] of groupBy(rows, (row) => row.subject)) {
      const runs = own.map(({ run }) => this.masked(JSON.parse(run)));
      const { sourceId = '', key = '' } = parseItemId(subject) ?? {};
      this.set(sourceId, key, runs);
    }
  }

  /** The same array for as long as nothing has changed. */
  of(sourceId: string, key: string): readonly Run[] {
    return this.bySource.get(sourceId)?.get(key) ?? NO_RUNS;
  }

  /** Before this time, runs may have been dropped to make room. */
  static completeSince(runs: readonly Run[]): number {
    const ended = runs.filter(({ endedAt }) => endedAt !== null);
    return ended.length < ENDED_KEPT ? 0 : (ended[0]?.startedAt ?? 0);
  }

  open(sourceId: string): RunReading[] {
    return [...tasksIn(this.openBySource, sourceId).values()].flat() as RunReading[];
  }

  positionOf(sourceId: string, name: string): Promise<string | undefined> {
    return readSetting(this.store, positionSetting(sourceId, name));
  }

  /** One at a time, since each decides what is new from what the last one stored. */
  record(sourceId: string, runs: readonly Run[], recording: Recording = {}): Promise<void> {
    return this.inTurn(() => this.write(sourceId, runs, recording));
  }

  /** Drops the runs of tasks that have gone, such as one-shot triggers, if the last began before this time. */
  prune(sourceId: string, before: number, isListed: (subject: string) => boolean): Promise<void> {
    return this.inTurn(async () => {
      const gone = [...tasksIn(this.bySource, sourceId)]
        .filter(([key, runs]) => (runs.at(-1)?.startedAt ?? 0) < before && !isListed(itemId(sourceId, key)))
        .map(([key]) => key);
      for (const keys of chunksOf(gone, ROWS_AT_ONCE)) {
        const subjects = keys.map((key) => itemId(sourceId, key));
        await this.store.deleteFrom('taskRuns').where('subject', 'in', subjects).execute();
        for (const key of keys) this.set(sourceId, key, NO_RUNS);
        await setImmediate();
      }
    });
  }

  async idle(): Promise<void> {
    await this.writing;
  }

  private inTurn(work: () => Promise<void>): Promise<void> {
    const done = this.writing.then(work);
    this.writing = done.catch(() => undefined);
    return done;
  }

  private async write(
    sourceId: string,
    reported: readonly Run[],
    { position, filedElsewhere }: Recording,
  ): Promise<void> {
    const merged = new Map<string, Map<string, Run>>();
    const ended: Run[] = [];
    for (const run of reported.map((each) => this.masked(each))) {
      const runs = merged.get(run.taskKey) ?? new Map(this.of(sourceId, run.taskKey).map((each) => [each.id, each]));
      const before = runs.get(run.id);
      if (before && (before.endedAt !== null || isDeepStrictEqual(before, run))) continue;
      merged.set(run.taskKey, runs.set(run.id, run));
      if (run.endedAt !== null && !filedElsewhere?.(run)) ended.push(run);
    }
    if (!merged.size && !position) return;

    const changes = [...merged].map(([key, runs]) => ({ key, before: this.of(sourceId, key), after: kept(runs) }));
    await this.history.append(
      ended.map((run) => historyRowOf(sourceId, run)),
      async (db) => {
        for (const chunk of chunksOf(changes, ROWS_AT_ONCE)) await storeChanges(db, sourceId, chunk);
        if (position) await writeSetting(db, positionSetting(sourceId, position.name), position.value);
      },
    );
    for (const { key, after } of changes) this.set(sourceId, key, after);
  }

  private masked(run: Run): Run {
    return run.error ? { ...run, error: this.mask.apply(run.error).slice(0, ERROR_LENGTH) } : run;
  }

  private set(sourceId: string, key: string, runs: readonly Run[]): void {
    const open = runs.filter(({ endedAt }) => endedAt === null);
    for (const [bySource, own] of [
      [this.bySource, runs],
      [this.openBySource, open],
    ] as const) {
      if (own.length) tasksIn(bySource, sourceId).set(key, own);
      else tasksIn(bySource, sourceId).delete(key);
    }
  }
}

function tasksIn(bySource: BySource, sourceId: string): Map<string, readonly Run[]> {
  const tasks = bySource.get(sourceId) ?? new Map();
  bySource.set(sourceId, tasks);
  return tasks;
}

/** Few statements for many tasks, since thousands may fire in one second. */
async function storeChanges(
  db: Store,
  sourceId: string,
  changes: { key: string; before: readonly Run[]; after: readonly Run[] }[],
): Promise<void> {
  const droppedFrom = new Map<string, string[]>();
  const rows = changes.flatMap(({ key, before, after }) => {
    const [subject, stored, ids] = [itemId(sourceId, key), new Set(before), new Set(after.map(({ id }) => id))];
    for (const { id } of before) if (!ids.has(id)) droppedFrom.get(id)?.push(subject) ?? droppedFrom.set(id, [subject]);
    return after
      .filter((run) => !stored.has(run))
      .map((run) => ({ subject, id: run.id, startedAt: Math.round(run.startedAt), run: JSON.stringify(run) }));
  });
  for (const [id, subjects] of droppedFrom)
    await db.deleteFrom('taskRuns').where('subject', 'in', subjects).where('id', '=', id).execute();
  for (const chunk of chunksOf(rows, ROWS_AT_ONCE))
    await db
      .insertInto('taskRuns')
      .values(chunk)
      .onConflict((conflict) =>
        conflict
          .columns(['subject', 'id'])
          .doUpdateSet(({ ref }) => ({ startedAt: ref('excluded.startedAt'), run: ref('excluded.run') })),
      )
      .execute();
}

function kept(runs: Map<string, Run>): Run[] {
  const byStart = (a: Run, b: Run): number => a.startedAt - b.startedAt;
  const all = [...runs.values()].sort(byStart);
  return [
    ...all.filter(({ endedAt }) => endedAt !== null).slice(-ENDED_KEPT),
    ...all.filter(({ endedAt }) => endedAt === null).slice(-OPEN_KEPT),
  ].sort(byStart);
}

function positionSetting(sourceId: string, name: string): string {
  return `task-position:${sourceId}:${name}`;
}

function historyRowOf(source: string, run: Run): HistoryRow {
  const { taskKey, taskName, scheduledAt, outcome, host, error } = run;
  const startedAt = Math.round(run.startedAt);
  return {
    type: 'task',
    source,
    subject: itemId(source, taskKey),
    name: taskName,
    outcome: outcome === 'running' ? 'unknown' : outcome,
    startedAt: outcome === 'missed' ? null : startedAt,
    startExact: 1,
    endedAt: Math.max(Math.round(run.endedAt ?? 0), startedAt),
    waitMs: scheduledAt === undefined || outcome === 'missed' ? null : Math.max(0, Math.round(startedAt - scheduledAt)),
    holder: host,
    error,
  };
}
