import { isDeepStrictEqual } from 'node:util';
import { concernRank } from '@/lib/concerns';
import { toInstant } from '@/lib/instant';
import type { MessageState } from '@/lib/message-states';
import type { Overview } from '@/lib/schemas/overview';
import type { Queue, QueueList, QueueQuery } from '@/lib/schemas/queues';
import type { Changes } from '../changes';
import { itemId, parseItemId } from '../item-id';
import { searchedPageOf } from '../paging';
import { Refusal } from '../refusal';
import type { QueueHandle } from '../sources/queue-source';
import type { Source } from '../sources/source';
import { type QueueCondition, queueConcerns } from './queue-concerns';
import { groupOf, groupsOf } from './queue-groups';

export interface TrackedQueue extends QueueCondition {
  id: string;
  source: Source;
  handle: QueueHandle;
}

const SHOWN_IN_OVERVIEW = 8;

/** Every queue of every source, with its counts, in memory. */
export class QueueIndex {
  private readonly queues = new Map<string, TrackedQueue>();
  private readonly sources = new Map<string, Source>();
  private readonly moving = new Set<string>();
  private readonly failing = new Map<string, number>();

  constructor(private readonly changes: Changes) {}

  watch(source: Source): void {
    this.sources.set(source.id, source);
    source.queues?.connect({
      observe: (reading, handle) => {
        const id = itemId(source.id, reading.key);
        if (isDeepStrictEqual(this.queues.get(id)?.reading, reading)) return;
        this.queues.set(id, {
          id,
          source,
          reading,
          handle,
          moving: this.moving.has(id),
          failing: this.failing.get(id) ?? 0,
        });
        this.changes.announce('queues');
      },
      forget: (key) => {
        this.queues.delete(itemId(source.id, key));
        this.changes.announce('queues');
      },
    });
  }

  /** It may be said of a queue that has not been read yet. */
  setMoving(id: string, moving: boolean): void {
    if (moving) this.moving.add(id);
    else this.moving.delete(id);
    this.amend(id, { moving });
  }

  /** So may this. */
  setFailing(id: string, failing: number): void {
    if (failing === (this.failing.get(id) ?? 0)) return;
    if (failing) this.failing.set(id, failing);
    else this.failing.delete(id);
    this.amend(id, { failing });
  }

  all(): TrackedQueue[] {
    return [...this.queues.values()];
  }

  get(id: string): TrackedQueue {
    const queue = this.queues.get(id);
    if (queue) return queue;
    const status = this.sources.get(parseItemId(id)?.sourceId ?? '')?.status();
    if (!status || status.state === 'live') throw new Refusal(404, 'not-found', 'There is no queue with this id.');
    throw new Refusal(
      503,
      'source-down',
      status.problem ?? 'This queue has not been found yet: its source is still being read.',
    );
  }

  list(query: QueueQuery): QueueList {
    const all = this.worstFirst();
    const inGroup = query.group ? all.filter((queue) => groupOf(queue) === query.group) : all;
    return { ...searchedPageOf(inGroup, query, ({ prefix, name }) => `${prefix}:${name}`), groups: groupsOf(all) };
  }

  overview(): Overview['queues'] {
    const queues = this.worstFirst();
    const sum = (state: MessageState): number => queues.reduce((total, { counts }) => total + (counts[state] ?? 0), 0);
    const concerning = queues.filter(({ concerns }) => concerns.length);
    return {
      total: queues.length,
      delayed: sum('delayed'),
      waiting: sum('waiting') + sum('prioritized'),
      failed: sum('failed'),
      concerning: concerning.length,
      worst: concerning.slice(0, SHOWN_IN_OVERVIEW),
      dueNext: queues
        .filter(({ nextDueAt }) => nextDueAt)
        .sort((a, b) => String(a.nextDueAt).localeCompare(String(b.nextDueAt)))
        .slice(0, SHOWN_IN_OVERVIEW),
    };
  }

  private amend(id: string, change: Partial<QueueCondition>): void {
    const queue = this.queues.get(id);
    if (queue) this.queues.set(id, { ...queue, ...change });
    this.changes.announce('queues');
  }

  private worstFirst(): Queue[] {
    return this.all()
      .map(viewOf)
      .sort((a, b) => concernRank(a.concerns) - concernRank(b.concerns) || a.name.localeCompare(b.name));
  }
}

export function viewOf(queue: TrackedQueue): Queue {
  const { id, source, reading, moving } = queue;
  const { name, prefix, kind, counts, paused, workers, nextDueAt, activity } = reading;
  const readOnlyReason = source.readOnly ? 'source' : (reading.unwritable ?? null);
  return {
    id,
    source: source.id,
    name,
    prefix,
    kind,
    counts,
    paused,
    schedulers: reading.schedulers ?? null,
    workers,
    movers: reading.transfer?.movers ?? null,
    moving,
    nextDueAt: toInstant(nextDueAt),
    waitingSince: toInstant(reading.waitingSince ?? null),
    activity,
    concerns: queueConcerns(queue),
    readOnly: readOnlyReason !== null,
    readOnlyReason,
    stale: source.isDown(reading.key),
  };
}
