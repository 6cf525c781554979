import { MESSAGE_STATES, type MessageState } from '@/lib/message-states';
import { type Bytes, readable, textOf, toBuffer } from '@/server/bytes';
import type { StoredMessage } from '../../../queue-source';
import type { RedisNode } from '../../node';
import { type Command, numberOf } from '../../replies';
import { BYTES_PER_BATCH, PREVIEW_BYTES, readField, readHashes } from './hash-fields';
import { amountOf, jsonOf, notAmounts, objectOf } from './job-fields';
import { dueTimeOf, STATE_KEYS } from './keys';

export interface JobRef {
  id: Bytes;
  state: MessageState;
  score: number | null;
}

const SCORED_STATES = MESSAGE_STATES.filter((state) => STATE_KEYS[state].type === 'zset');
const NO_BYTES = Buffer.alloc(0);
const JOB_FIELDS = {
  small: ['name', 'timestamp', 'finishedOn', 'atm', 'attemptsMade', 'priority'],
  texts: ['data', 'failedReason', 'opts'],
};

/** Looking for an id in a list takes as long as the list is, so a job's lock decides between waiting and active. */
export async function locateJobs(node: RedisNode, queue: Bytes, ids: readonly Bytes[]): Promise<JobRef[]> {
  const replies = await node.batch(
    ids.flatMap((id): Command[] => [
      ['HEXISTS', `${queue}:${id}`, 'timestamp'],
      ['EXISTS', `${queue}:${id}:lock`],
      ...SCORED_STATES.map((state): Command => ['ZSCORE', `${queue}:${STATE_KEYS[state].suffix}`, id]),
    ]),
  );
  return ids.flatMap((id) => {
    const [exists, locked, ...scores] = replies.splice(0, 2 + SCORED_STATES.length).map(numberOf);
    const place = scores.findIndex((score) => score !== null);
    const state = SCORED_STATES[place] ?? (exists && (locked ? 'active' : 'waiting'));
    return state ? { id, state, score: scores[place] ?? null } : [];
  });
}

/** What a job's place in its list says of it, with nothing read. */
export function bareJob({ id, state, score }: JobRef): StoredMessage {
  const delayed = state === 'delayed' && score !== null;
  return {
    id: textOf(id),
    state,
    name: null,
    // After a reschedule only the score knows the due time.
    dueAt: delayed ? dueTimeOf(score) : null,
    createdAt: null,
    finishedAt: state === 'completed' || state === 'failed' ? score : null,
    attempts: null,
    repeats: delayed && id.startsWith('repeat:'),
    payload: NO_BYTES,
    size: 0,
    error: null,
  };
}

/** Adds each job's error, and reads nothing else. */
export async function readErrors(node: RedisNode, queue: Bytes, refs: readonly JobRef[]): Promise<StoredMessage[]> {
  const keys = refs.map(({ id }) => `${queue}:${id}`);
  const errors = await readField(node, keys, 'failedReason', PREVIEW_BYTES);
  return refs.map((ref, index) => ({ ...bareJob(ref), error: textOf(errors[index] ?? '') || null }));
}

/** A job whose hash has gone keeps its row, empty. */
export async function readJobs(
  node: RedisNode,
  queue: Bytes,
  refs: readonly JobRef[],
  keep: number,
  withOptions: boolean,
): Promise<StoredMessage[]> {
  const hashes = await readHashes(
    node,
    refs.map(({ id }) => `${queue}:${id}`),
    JOB_FIELDS,
    keep,
  );
  return refs.map((ref, index) => {
    const { small = [], texts = [], sizes = [] } = hashes[index] ?? {};
    const [name, timestamp, finishedOn, atm, attemptsMade, priority] = small;
    const [[payload = '', error = '', options = ''], [size = 0, , optionsSize = 0]] = [texts, sizes];
    // Spreading a job and then replacing its fields takes V8 several times as long.
    return Object.assign(bareJob(ref), {
      name: typeof name === 'string' ? readable(name) : null,
      createdAt: amountOf(timestamp),
      finishedAt: amountOf(finishedOn),
      attempts: amountOf(atm ?? attemptsMade),
      payload: toBuffer(payload),
      size,
      error: textOf(error) || null,
      options: withOptions && options ? withPriority(textOf(options), amountOf(priority)) : undefined,
      damagedFields: [
        ...notAmounts({ timestamp, finishedOn, atm, attemptsMade, priority }),
        ...(isUnreadable(payload, size, jsonOf) ? ['data'] : []),
        ...(isUnreadable(options, optionsSize, objectOf) ? ['opts'] : []),
      ],
    });
  });
}

/** A text that was cut cannot be judged, and a large one is not worth the time. */
function isUnreadable(text: Bytes, size: number, parse: (text: string) => unknown): boolean {
  return text !== '' && text.length === size && size <= BYTES_PER_BATCH && parse(text) === undefined;
}

/** A change of priority leaves the old one in a job's options. */
function withPriority(text: string, priority: number | null): string {
  const options = objectOf(text);
  return options && priority !== null && priority !== (options.priority ?? 0)
    ? JSON.stringify({ ...options, priority })
    : text;
}
