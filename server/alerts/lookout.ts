import { EventEmitter } from 'node:events';
import type { Subject } from '@/lib/schemas/alerts';
import type { Concern } from '@/lib/schemas/concerns';
import type { SourceStatus } from '@/lib/schemas/sources';
import { parseItemId } from '../item-id';
import type { LockIndex } from '../locks/lock-index';
import type { TrackedLock } from '../locks/tracked-lock';
import { queueConcerns } from '../queues/queue-concerns';
import type { QueueIndex } from '../queues/queue-index';
import type { Source } from '../sources/source';
import { REPORTS_ID } from '../tasks/task-definitions';
import type { TaskIndex } from '../tasks/task-index';

export interface Watched {
  sources: readonly Source[];
  locks: LockIndex;
  queues: QueueIndex;
  tasks: TaskIndex;
}

export function keyOf({ type, id }: Subject): string {
  return `${type} ${id}`;
}

/** Reports the concerns of every item that has or had some, and says how far their absence can be believed. */
export class Lookout extends EventEmitter<{ seen: [Subject, readonly Concern[]] }> {
  private readonly concerningLocks = new WeakSet<TrackedLock>();
  private concerning = new Map<string, Subject>();
  private statuses = new Map<string, SourceStatus>();
  private unreadTasks = new Set<string>();

  constructor(private readonly watched: Watched) {
    super();
    const { locks } = watched;
    // Locks are too many to go through, so each speaks up when it changes.
    locks.on('changed', (lock) => {
      if (lock.ended) this.reportLock(lock);
      // Which copy stands for a lock on several servers may have changed with it.
      for (const { locks: own } of locks.bySource.values()) this.reportLock(own.get(lock.key));
    });
  }

  /** Goes through the sources, queues and tasks. */
  look(): void {
    const { sources, queues, tasks } = this.watched;
    const before = this.concerning;
    this.concerning = new Map();
    this.statuses = new Map(sources.map((source) => [source.id, source.status()]));
    this.unreadTasks = new Set();

    for (const { id, name, concerns } of this.statuses.values())
      this.report({ type: 'source', id, source: id, name }, concerns);
    for (const queue of queues.all()) {
      const { id, source, reading } = queue;
      this.report({ type: 'queue', id, source: source.id, name: reading.name }, queueConcerns(queue));
    }
    for (const { id, home, reading, concerns, evidence } of tasks.all()) {
      if (!evidence.watch.until) this.unreadTasks.add(id);
      this.report({ type: 'task', id, source: home.id, name: reading.name }, concerns);
    }
    for (const [key, subject] of before) if (!this.concerning.has(key)) this.emit('seen', subject, []);
  }

  watches(sourceId: string): boolean {
    return sourceId === REPORTS_ID || this.watched.sources.some(({ id }) => id === sourceId);
  }

  nameOf(sourceId: string): string | undefined {
    return this.statuses.get(sourceId)?.name;
  }

  /** Its concerns are those of an earlier time. */
  isStale({ type, id, source }: Subject): boolean {
    if (type === 'source' || this.statuses.get(source)?.state !== 'down') return false;
    return this.watched.sources.some((each) => each.id === source && each.isDown(parseItemId(id)?.key));
  }

  /** If it had a concern, that would have been seen. */
  isInSight({ type, id, source }: Subject): boolean {
    const state = source === REPORTS_ID ? 'live' : this.statuses.get(source)?.state;
    if (type === 'source') return state !== 'connecting';
    return state === 'live' && !(type === 'task' && this.unreadTasks.has(id));
  }

  private report(subject: Subject, concerns: readonly Concern[]): void {
    if (!concerns.length) return;
    this.concerning.set(keyOf(subject), subject);
    this.emit('seen', subject, concerns);
  }

  private reportLock(lock: TrackedLock | undefined): void {
    if (!lock) return;
    const concerns = lock.ended || !lock.isFirstCopy ? [] : lock.concerns;
    if (concerns.length) this.concerningLocks.add(lock);
    else if (!this.concerningLocks.delete(lock)) return;
    this.emit('seen', { type: 'lock', id: lock.id, source: lock.source.id, name: lock.reading.name }, concerns);
  }
}
