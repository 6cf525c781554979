import { toInstant } from '@/lib/instant';
import type { Concern } from '@/lib/schemas/concerns';
import type { QueueReading } from '../sources/queue-source';

export interface QueueCondition {
  reading: QueueReading;
  /** Lockwatch moves its due messages. */
  moving: boolean;
  /** How many jobs failed in the last window, if that is more than usual. Otherwise 0. */
  failing: number;
}

export const FAILURE_WINDOW_MS = 15 * 60_000;

/** A paused queue is held up on purpose, but its messages are late all the same. */
export function queueConcerns({ reading, moving, failing }: QueueCondition): Concern[] {
  const { overdue, nextDueAt, workers, counts, paused, transfer } = reading;
  const concerns: Concern[] = [];
  const late = { count: overdue, since: toInstant(nextDueAt) ?? undefined };
  if (transfer?.blockedBy) concerns.push({ code: 'unreadable', ...late, detail: transfer.blockedBy });
  if (overdue && transfer?.movers === 0 && !moving) concerns.push({ code: 'no-mover', ...late });
  if (overdue) concerns.push({ code: 'overdue', ...late });
  if (transfer?.untakenSince)
    concerns.push({ code: 'no-worker', count: counts.waiting, since: toInstant(transfer.untakenSince) });
  const ready = overdue + (counts.waiting ?? 0) + (counts.prioritized ?? 0);
  // An active job shows a worker even where connections cannot be named.
  if (workers === 0 && ready && !counts.active && !paused) concerns.push({ code: 'no-worker', count: ready });
  if (failing) concerns.push({ code: 'jobs-failing', count: failing, durationMs: FAILURE_WINDOW_MS });
  return concerns;
}
