import type { HistoryLog, HistoryRow } from '../history/history-log';
import { logFailure } from '../repeat';
import type { FinishedJob, JobLog } from '../sources/queue-source';
import type { Store } from '../store/store';
import { FailureWatch } from './failure-watch';
import type { QueueIndex, TrackedQueue } from './queue-index';

interface Progress {
  position: string | null;
  /** Jobs that finished since this time may be missing from history, and are sought among those the queue keeps. */
  backfillFrom: number | null;
  retained?: AsyncGenerator<FinishedJob[]>;
  activity?: number;
  readAt: number;
  /** The last read found something. A busy stream is trimmed within seconds, so it is read without waiting for news. */
  flowing?: boolean;
  /** Set after a failure, such as a full store. */
  retryAt?: number;
}

/** A stream that is trimmed as fast as it grows can look unchanged. */
const READ_ANYWAY_MS = 10_000;
const RETRY_MS = 1000;
/** A job's own times are its worker's, and an event's are the server's. */
const CLOCK_SLACK_MS = 60_000;

/** Copies each finished job into history once, and resumes where it stopped. */
export class JobRecorder {
  private readonly progress = new Map<string, Progress>();
  private readonly busy = new Map<string, Promise<void>>();
  private readonly failures: FailureWatch;
  private backfilling: string | undefined;

  constructor(
    private readonly store: Store,
    private readonly history: HistoryLog,
    private readonly queues: QueueIndex,
  ) {
    this.failures = new FailureWatch(store, queues);
  }

  async tick(): Promise<void> {
    for (const queue of this.queues.all()) {
      const { id, handle, source } = queue;
      if (!handle.jobLog || source.isDown(queue.reading.key) || this.busy.has(id) || !this.isDue(queue)) continue;
      const work = this.record(queue, handle.jobLog).catch((error) => {
        const progress = this.progress.get(id);
        if (progress) progress.retryAt = Date.now() + RETRY_MS;
        logFailure(error);
      });
      this.busy.set(
        id,
        work.finally(() => this.busy.delete(id)),
      );
    }
    await this.failures.review(Date.now());
  }

  async idle(): Promise<void> {
    await Promise.all(this.busy.values());
  }

  private isDue({ id, reading }: TrackedQueue): boolean {
    const progress = this.progress.get(id);
    if (progress?.retryAt) return Date.now() >= progress.retryAt;
    if (
      !progress ||
      progress.flowing ||
      progress.activity !== reading.activity ||
      Date.now() - progress.readAt > READ_ANYWAY_MS
    )
      return true;
    return progress.backfillFrom !== null && this.backfilling === undefined;
  }

  private async record(queue: TrackedQueue, log: JobLog): Promise<void> {
    const progress = this.progress.get(queue.id) ?? (await this.load(queue.id));
    progress.activity = queue.reading.activity;
    progress.readAt = Date.now();
    progress.retryAt = undefined;
    const { position } = progress;
    await this.drain(queue, log, progress);
    progress.flowing = progress.position !== position;

    // One queue at a time, so that a first start with many queues is no burden to the source.
    if (progress.backfillFrom === null || this.backfilling !== undefined) return;
    this.backfilling = queue.id;
    try {
      while (progress.backfillFrom !== null) await this.backfill(queue, log, progress, progress.backfillFrom);
    } finally {
      progress.retained = undefined;
      this.backfilling = undefined;
    }
  }

  private async drain(queue: TrackedQueue, log: JobLog, progress: Progress): Promise<void> {
    for (let [more, position] = [true, progress.position]; more; ) {
      const batch = await log.after(position);
      ({ more, position } = batch);
      let { backfillFrom } = progress;
      if (batch.recheckFrom !== undefined) {
        // The position waits for the backfill under way, so that the next one covers the time between.
        if (backfillFrom !== null) return;
        backfillFrom = batch.recheckFrom;
      }
      if (batch.gap) {
        const { from, to } = batch.gap;
        const name = queue.reading.name;
        await this.history.markGap({
          type: 'job',
          subject: queue.id,
          name,
          cause: 'trimmed',
          startedAt: from,
          endedAt: to,
        });
        backfillFrom = Math.min(backfillFrom ?? from, from);
        progress.retained = undefined;
      }
      // Each save waits for the disk, so a stretch in which nothing finished is saved with the next.
      const canWait = more && !batch.jobs.length && backfillFrom === progress.backfillFrom && !batch.gap;
      if (position !== progress.position && !canWait)
        await this.save(queue, batch.jobs, progress, position, backfillFrom);
    }
  }

  /** The stream is drained between reading a page and storing it, so a job that is in both is known by then. */
  private async backfill(queue: TrackedQueue, log: JobLog, progress: Progress, from: number): Promise<void> {
    const since = from - CLOCK_SLACK_MS;
    const retained = progress.retained ?? log.retained(since);
    progress.retained = retained;
    const { value: page = [], done } = (await retained.next()) as IteratorResult<FinishedJob[], undefined>;
    await this.drain(queue, log, progress);

    const ids = page.map(({ id }) => id);
    const recorded = ids.length ? await this.history.recordedJobs(queue.id, ids, since - CLOCK_SLACK_MS) : new Set();
    const missing = page.filter(({ id }) => !recorded.has(id));
    const finished = done && progress.retained === retained;
    await this.save(queue, missing, progress, progress.position, finished ? null : progress.backfillFrom);
  }

  private async load(subject: string): Promise<Progress> {
    const saved = await this.store
      .selectFrom('historyPositions')
      .selectAll()
      .where('subject', '=', subject)
      .executeTakeFirst();
    const progress = { position: null, backfillFrom: 0, ...saved, readAt: 0 };
    this.progress.set(subject, progress);
    return progress;
  }

  private async save(
    queue: TrackedQueue,
    jobs: FinishedJob[],
    progress: Progress,
    position: string | null,
    backfillFrom: number | null,
  ): Promise<void> {
    await this.history.append(
      jobs.map((job) => rowOf(queue, job)),
      (db) =>
        db
          .insertInto('historyPositions')
          .values({ subject: queue.id, position, backfillFrom })
          .onConflict((conflict) => conflict.column('subject').doUpdateSet({ position, backfillFrom }))
          .execute(),
    );
    Object.assign(progress, { position, backfillFrom });
    if (jobs.some(({ outcome }) => outcome === 'failed')) this.failures.note(queue.id);
  }
}

function rowOf({ id: subject, source, reading }: TrackedQueue, { id, ...job }: FinishedJob): HistoryRow {
  return { type: 'job', source: source.id, subject, queue: reading.name, jobId: id, startExact: 1, ...job };
}
