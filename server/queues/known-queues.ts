import { chunksOf } from '../chunks';
import { parseItemId } from '../item-id';
import type { Source } from '../sources/source';
import type { Store } from '../store/store';
import type { Tables } from '../store/tables';
import type { QueueIndex, TrackedQueue } from './queue-index';

type Known = Tables['knownQueues'];

const FORGET_AFTER_MS = 30 * 24 * 3_600_000;
const SAVE_EVERY_MS = 3_600_000;
const ROWS_AT_ONCE = 500;

/** Remembers queues, so that a restart lists them before any scan, and those with no trace while empty stay writable. */
export class KnownQueues {
  private readonly known = new Map<string, Known>();
  /** Those that were listed in this run. Any other may only not have been read yet. */
  private readonly listed = new Set<string>();

  constructor(
    private readonly store: Store,
    private readonly queues: QueueIndex,
  ) {}

  async load(sources: readonly Source[], now: number): Promise<void> {
    await this.store
      .deleteFrom('knownQueues')
      .where('seenAt', '<', now - FORGET_AFTER_MS)
      .where('moving', '=', 0)
      .execute();
    for (const row of await this.store.selectFrom('knownQueues').selectAll().execute()) {
      const { sourceId, key = '' } = parseItemId(row.id) ?? {};
      this.known.set(row.id, row);
      this.queues.setMoving(row.id, row.moving === 1);
      sources.find(({ id }) => id === sourceId)?.queues?.recall(key, row.memo);
    }
  }

  async save(now: number): Promise<void> {
    const changed: Known[] = [];
    for (const { id, source, reading, moving } of this.queues.all()) {
      const { memo = reading.kind, present = true } = reading.transfer ?? {};
      const known = this.known.get(id);
      const seenAt = present || moving || !known ? now : known.seenAt;
      if (now - seenAt > FORGET_AFTER_MS && !source.isDown(reading.key)) source.queues?.forget(reading.key);
      else if (known?.memo !== memo || seenAt - known.seenAt > SAVE_EVERY_MS)
        changed.push({ id, memo, moving: 0, seenAt });
      this.listed.add(id);
    }
    for (const rows of chunksOf(changed, ROWS_AT_ONCE)) await this.keep(rows, ['memo', 'seenAt']);
    await this.dropUnlisted();
  }

  async setMoving({ id, reading }: TrackedQueue, on: boolean): Promise<void> {
    const row = { id, memo: reading.transfer?.memo ?? '', moving: on ? 1 : 0, seenAt: Date.now() } as const;
    await this.keep([row], ['moving', 'seenAt']);
    this.queues.setMoving(id, on);
  }

  /** A row that exists has only the given columns replaced. */
  private async keep(rows: Known[], columns: (keyof Known)[]): Promise<void> {
    const stored = await this.store
      .insertInto('knownQueues')
      .values(rows)
      .onConflict((conflict) =>
        conflict
          .column('id')
          .doUpdateSet(({ ref }) => Object.fromEntries(columns.map((column) => [column, ref(`excluded.${column}`)]))),
      )
      .returningAll()
      .execute();
    for (const row of stored) this.known.set(row.id, row);
  }

  /** One that was handed over is kept, since it is moved again if it comes back. */
  private async dropUnlisted(): Promise<void> {
    const current = new Set(this.queues.all().map(({ id }) => id));
    const gone = [...this.listed].filter((id) => !current.has(id) && !this.known.get(id)?.moving);
    for (const ids of chunksOf(gone, ROWS_AT_ONCE)) {
      await this.store.deleteFrom('knownQueues').where('id', 'in', ids).execute();
      for (const id of ids) {
        this.listed.delete(id);
        this.known.delete(id);
      }
    }
  }
}
