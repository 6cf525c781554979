import { toInstant } from '@/lib/instant';
import { MAX_DELAY_MS } from '@/lib/limits';
import type { Timing } from '@/lib/schemas/message-actions';
import { Refusal, readOnlySource } from '../refusal';
import { logFailure } from '../repeat';
import type { TrackedQueue } from './queue-index';

/** A due time of "now" is already a little past when the request arrives. */
const PAST_TOLERANCE_MS = 2000;

const UNWRITABLE = {
  'old-version': 'This queue belongs to BullMQ 4 or older, whose workers a newer write would not wake.',
  'unknown-version': 'This queue names no version, and nothing in it shows BullMQ 5 or later yet.',
  'other-version': 'This queue belongs to a library other than BullMQ 5 or 6, and no write is known to suit it.',
  bull: 'This queue belongs to Bull, which wakes and pauses its workers in other ways than BullMQ.',
};

export function dueTimeOf({ dueAt, delayMs = 0 }: Timing, now = Date.now()): number {
  if (dueAt === undefined) return now + delayMs;
  if (dueAt < now - PAST_TOLERANCE_MS)
    throw new Refusal(422, 'due-in-past', `dueAt: ${toInstant(dueAt)} is in the past. It is now ${toInstant(now)}.`);
  if (dueAt > now + MAX_DELAY_MS) throw new Refusal(422, 'due-too-late', 'dueAt: must be within ten years.');
  return dueAt;
}

export function requireWritable({ source, reading }: TrackedQueue): void {
  if (source.readOnly) throw readOnlySource();
  if (reading.unwritable)
    throw new Refusal(422, 'unsafe-write', `${UNWRITABLE[reading.unwritable]} So it is only read.`);
}

/** Whether a write that failed this way is known not to have happened. */
export function changedNothing(error: unknown): boolean {
  return error instanceof Refusal && error.code !== 'unknown';
}

/** So that the counts are current by the time the writer has its answer. */
export async function recount({ source, reading }: TrackedQueue): Promise<void> {
  await source.queues?.reread(reading.key).catch(logFailure);
}

/** Which queue an audit record is about. */
export function placeOf({ source, reading }: TrackedQueue): { source: string; prefix: string } {
  return { source: source.id, prefix: reading.prefix };
}
