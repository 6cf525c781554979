import { EventEmitter } from 'node:events';
import { setImmediate } from 'node:timers/promises';
import { type Selectable, type SelectQueryBuilder, sql } from 'kysely';
import { z } from 'zod';
import { toInstant } from '@/lib/instant';
import type { AuditAction, AuditEntry, AuditOutcome, AuditRecord } from '@/lib/schemas/audit';
import type { List, ListQuery } from '@/lib/schemas/common';
import type { Actor } from '../auth/actor';
import type { Changes } from '../changes';
import { log } from '../log';
import { decodeCursor, encodeCursor } from '../paging';
import { messageOf, Refusal } from '../refusal';
import { containsText, rowNumberOf } from '../store/queries';
import type { Store } from '../store/store';
import type { AuditTable, Tables } from '../store/tables';
import { refuseUnstored } from '../store/unavailable';

export interface Intent {
  actor: Pick<Actor, 'name' | 'via'>;
  action: AuditAction;
  target: string;
  reason?: string;
  details?: unknown;
}

/** Refusals that are outcomes in their own right. */
const NAMED_OUTCOMES = ['changed', 'gone', 'unknown', 'stopped'] as const;
/** The other actions name accounts, or keys and node data that may be secrets, and are for admins. */
const OPEN_TO_ALL = ['lock.%', 'message.%', 'queue.%', 'task.%', 'alert.%'];

const LISTED = ['id', 'at', 'actor', 'via', 'action', 'target', 'reason', 'outcome', 'error'] as const;
type Listed = Pick<Selectable<AuditTable>, (typeof LISTED)[number]>;
/** About 3 ms of searching. */
const ROWS_PER_SLICE = 2500;

export class AuditLog extends EventEmitter<{ acted: [] }> {
  constructor(
    private readonly store: Store,
    private readonly changes?: Changes,
  ) {
    super();
  }

  /** Records the intent, acts, then records the outcome. A crash in between leaves the outcome `unknown`. */
  async perform<Result>(
    intent: Intent,
    success: AuditOutcome,
    act: (auditId: number) => Promise<Result>,
  ): Promise<Result> {
    const id = await this.record(intent, 'unknown');
    try {
      const result = await act(id);
      await this.settle(id, success, null);
      return result;
    } catch (error) {
      const outcome =
        error instanceof Refusal ? (NAMED_OUTCOMES.find((name) => name === error.code) ?? 'refused') : 'unknown';
      await this.settle(id, outcome, messageOf(error));
      throw error;
    }
  }

  async record(intent: Intent, outcome: AuditOutcome, error: string | null = null): Promise<number> {
    const { actor, action, target, reason, details } = intent;
    const { id } = await this.store
      .insertInto('audit')
      .values({
        at: Date.now(),
        actor: actor.name,
        via: actor.via,
        action,
        target,
        reason,
        outcome,
        error,
        details: JSON.stringify(details),
      })
      .returning('id')
      .executeTakeFirstOrThrow()
      .catch(refuseUnstored('the audit record'));
    this.changes?.announce('audit');
    return id;
  }

  async list({ q, cursor, offset, limit }: ListQuery, viewer: Actor): Promise<List<AuditEntry>> {
    let matching = this.visibleTo(viewer);
    if (q) matching = matching.where(containsText(['actor', 'action', 'target', 'reason', 'outcome'], q));
    const before = cursor ? decodeCursor(cursor, z.number()) : Number.MAX_SAFE_INTEGER;

    const rows: Listed[] = [];
    let [total, toSkip] = [0, offset];
    for await (const [lowest, highest] of this.slices()) {
      const slice = matching.where('id', '>=', lowest).where('id', '<=', highest);
      const { all, ahead } = await slice
        .select(({ fn }) => [
          fn.countAll<number>().as('all'),
          fn.countAll<number>().filterWhere('id', '<', before).as('ahead'),
        ])
        .executeTakeFirstOrThrow();
      total += all;
      if (ahead > toSkip && rows.length <= limit) {
        const page = slice.where('id', '<', before).select(LISTED).orderBy('id', 'desc');
        rows.push(
          ...(await page
            .offset(toSkip)
            .limit(limit + 1 - rows.length)
            .execute()),
        );
      }
      toSkip = Math.max(toSkip - ahead, 0);
    }
    return {
      items: rows.slice(0, limit).map(entryOf),
      total,
      nextCursor: rows.length > limit ? encodeCursor(rows[limit - 1]?.id) : null,
    };
  }

  async get(id: string, viewer: Actor): Promise<AuditRecord> {
    const row = await this.visibleTo(viewer).selectAll().where('id', '=', rowNumberOf(id)).executeTakeFirst();
    if (!row) throw new Refusal(404, 'not-found', 'There is no such audit record.');
    const counts = await this.store
      .selectFrom('auditMessages')
      .select(({ fn }) => [
        fn.countAll<number>().as('messageCount'),
        fn.sum<number | null>('restorable').as('restorable'),
      ])
      .where('auditId', '=', row.id)
      .executeTakeFirstOrThrow();
    return {
      ...entryOf(row),
      details: row.details,
      messageCount: counts.messageCount,
      restorable: counts.restorable ?? 0,
    };
  }

  /** Ranges of ids, newest first. The embedded store blocks the process, so other work gets a turn between them. */
  private async *slices(): AsyncGenerator<[lowest: number, highest: number]> {
    for (let below = Number.MAX_SAFE_INTEGER; ; await setImmediate()) {
      const next = this.store.selectFrom('audit').select('id').where('id', '<', below);
      const newest = await next.orderBy('id', 'desc').limit(1).executeTakeFirst();
      if (!newest) return;
      below = newest.id - ROWS_PER_SLICE + 1;
      yield [below, newest.id];
    }
  }

  private visibleTo({ role }: Actor): SelectQueryBuilder<Tables, 'audit', object> {
    const all = this.store.selectFrom('audit');
    if (role === 'admin') return all;
    return all.where((where) => where.or(OPEN_TO_ALL.map((pattern) => where(sql.ref('action'), 'like', pattern))));
  }

  /** The action has happened by now, so its caller must hear the true result even if this fails. */
  private async settle(id: number, outcome: AuditOutcome, error: string | null): Promise<void> {
    this.emit('acted');
    try {
      await this.store.updateTable('audit').set({ outcome, error }).where('id', '=', id).execute();
      this.changes?.announce('audit');
    } catch (cause) {
      log.error({ err: cause, auditId: id, outcome }, 'The outcome of an action could not be stored');
    }
  }
}

function entryOf({ id, at, actor, ...rest }: Listed): AuditEntry {
  return { id: String(id), at: toInstant(at), user: actor, ...rest };
}
