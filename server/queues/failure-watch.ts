import { chunksOf } from '../chunks';
import { ALL, GRAINS } from '../history/job-totals';
import type { Store } from '../store/store';
import { FAILURE_WINDOW_MS } from './queue-concerns';
import type { QueueIndex } from './queue-index';

interface Followed {
  /** How many failures in a window are routine for it, and when that was read. */
  routine?: { count: number; readAt: number };
  failing?: boolean;
}

const [MINUTES, QUARTERS] = GRAINS;
const DAY_MS = 86_400_000;
/** Failures are routine once six of the last 24 hours had as many, so last night's burst does not excuse tonight's. */
const ROUTINE_QUARTERS = 24;
const REVIEW_EVERY_MS = 2000;
const QUEUES_AT_ONCE = 500;

/** Tells the index which queues fail more jobs than they usually do. It reads history's totals, and never a source. */
export class FailureWatch {
  private readonly followed = new Map<string, Followed>();
  /** Queues that have failed a job since the last review. */
  private readonly noted = new Set<string>();
  private reviewedAt: number | undefined;

  constructor(
    private readonly store: Store,
    private readonly queues: Pick<QueueIndex, 'setFailing'>,
  ) {}

  /** Call once a failure is stored. */
  note(id: string): void {
    this.noted.add(id);
  }

  async review(now: number): Promise<void> {
    if (this.reviewedAt === undefined) for (const id of await this.failedLately(now)) this.note(id);
    else if (Math.abs(now - this.reviewedAt) < REVIEW_EVERY_MS) return;
    this.reviewedAt = now;
    for (const id of this.noted) if (!this.followed.has(id)) this.followed.set(id, {});
    this.noted.clear();

    for (const chunk of chunksOf([...this.followed], QUEUES_AT_ONCE)) {
      const recent = await this.recentTotals(
        chunk.map(([id]) => id),
        now,
      );
      for (const [id, queue] of chunk) {
        const { failed = 0, completed = 0 } = recent.get(id) ?? {};
        if (!failed) this.followed.delete(id);
        // Failing most of its jobs is never routine, however long that has gone on.
        queue.failing = failed > 0 && (failed > completed || failed > (await this.limitOf(id, queue, now)));
        this.queues.setFailing(id, queue.failing ? failed : 0);
      }
    }
  }

  /** Well above what chance gives. It falls once it is passed, so that a count near it does not come and go. */
  private async limitOf(id: string, queue: Followed, now: number): Promise<number> {
    if (!queue.routine || now - queue.routine.readAt > MINUTES.stepMs)
      queue.routine = { count: await this.routineCount(id, now), readAt: now };
    const { count } = queue.routine;
    return queue.failing ? 1.5 * count : 2 * count + 3 * Math.sqrt(count);
  }

  private async failedLately(now: number): Promise<string[]> {
    const rows = await this.store
      .selectFrom('jobTotals')
      .select('subject')
      .distinct()
      .where((where) => where.and({ stepMs: MINUTES.stepMs, name: ALL }))
      .where('subject', '!=', ALL)
      .where('at', '>', now - FAILURE_WINDOW_MS)
      .where('failed', '>', 0)
      .execute();
    return rows.map(({ subject }) => subject);
  }

  private async recentTotals(ids: string[], now: number): Promise<Map<string, { failed: number; completed: number }>> {
    const rows = await this.store
      .selectFrom('jobTotals')
      .select(({ fn }) => [
        'subject',
        fn.sum<number>('failed').as('failed'),
        fn.sum<number>('completed').as('completed'),
      ])
      .where((where) => where.and({ stepMs: MINUTES.stepMs, name: ALL }))
      .where('subject', 'in', ids)
      .where('at', '>', now - FAILURE_WINDOW_MS)
      .groupBy('subject')
      .execute();
    return new Map(rows.map((row) => [row.subject, row]));
  }

  private async routineCount(subject: string, now: number): Promise<number> {
    const row = await this.store
      .selectFrom('jobTotals')
      .select('failed')
      .where((where) => where.and({ stepMs: QUARTERS.stepMs, name: ALL, subject }))
      .where('at', '>', now - DAY_MS)
      .orderBy('failed', 'desc')
      .limit(1)
      .offset(ROUTINE_QUARTERS - 1)
      .executeTakeFirst();
    return row?.failed ?? 0;
  }
}
