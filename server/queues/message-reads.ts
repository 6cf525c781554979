import { createHmac, randomBytes } from 'node:crypto';
import { z } from 'zod';
import { toInstant } from '@/lib/instant';
import type { Message, MessageDetail, MessageList, MessageQuery, MessageSearch } from '@/lib/schemas/queues';
import type { Mask } from '../masking/mask';
import { decodeCursor, encodeCursor } from '../paging';
import { Refusal } from '../refusal';
import type { StoredMessage, WalkStep, Wanted } from '../sources/queue-source';
import { causeIdOf } from './failure-groups';
import { matcherFor } from './message-matcher';
import type { PayloadFormats } from './payload-formats';
import type { QueueIndex, TrackedQueue } from './queue-index';
import { RecentPages } from './recent-pages';

/** Keyed, or a revision would let someone test guesses at a masked value. */
const REVISION_KEY = randomBytes(32);
const PREVIEW_LENGTH = 2048;
const DETAIL_LENGTH = 256 * 1024;
/** A search answers after this long with what it has, and says where to go on. */
const SEARCH_FOR_MS = 3000;
/** Where a step of the walk began, and how many of that step's matches were already given. */
const searchPosition = z.tuple([z.string().nullable(), z.number().int().min(0)]);

/** Everything that it gives, and everything that its search can find, has been through its mask. */
export class MessageReads {
  private readonly underWay = new Map<string, Promise<MessageList>>();
  private readonly pages = new RecentPages();

  constructor(
    private readonly queues: QueueIndex,
    private readonly payloads: PayloadFormats,
    private readonly mask: Mask,
  ) {}

  /** Equal requests in flight share one read of the source. */
  list(queueId: string, query: MessageQuery): Promise<MessageList> {
    const queue = this.queues.get(queueId);
    const key = JSON.stringify([queueId, queue.reading.activity, query]);
    const read =
      this.underWay.get(key) ??
      (query.q || query.cause ? this.search(queue, query) : this.page(queue, query)).finally(() =>
        this.underWay.delete(key),
      );
    this.underWay.set(key, read);
    return read;
  }

  async get(queueId: string, messageId: string): Promise<MessageDetail> {
    const queue = this.queues.get(queueId);
    const message = await readOne(queue, messageId);
    const view = this.viewOf(queue, message, DETAIL_LENGTH);
    return {
      ...view,
      revision: revisionOf(message),
      shape: this.payloads.shapeOf(queue, message.payload, view.payload.truncated, this.mask),
    };
  }

  /** The matches, a stretch of the queue at a time. */
  async *matches(
    queue: TrackedQueue,
    search: MessageSearch,
    wanted: 'ids' | 'whole',
    from?: string,
  ): AsyncGenerator<WalkStep & { from?: string }> {
    requireState(queue, search);
    const matcher = search.q ? matcherFor(search.q) : undefined;
    const sought = matcher && {
      anyOf: matcher.anyOf,
      holds: (payload: Buffer) =>
        matcher.matches({ id: '', name: null }, this.payloads.decode(queue, payload, this.mask).text),
    };
    let cursor = from;
    do {
      const step = await this.step(queue, search, cursor, sought ?? wanted);
      const messages = matcher
        ? step.messages.filter((message) =>
            matcher.matches(message, this.payloads.decode(queue, message.payload, this.mask).text),
          )
        : step.messages;
      yield { ...step, messages, from: cursor };
      cursor = step.nextCursor ?? undefined;
    } while (cursor);
  }

  viewOf(queue: TrackedQueue, stored: StoredMessage, length = PREVIEW_LENGTH): Message {
    const { id, state, name, dueAt, createdAt, finishedAt, attempts, repeats, payload, size, error } = stored;
    const { text, codec } = this.payloads.decode(queue, payload, this.mask);
    return {
      id,
      state,
      name,
      dueAt: toInstant(dueAt),
      createdAt: toInstant(createdAt),
      finishedAt: toInstant(finishedAt),
      attempts,
      repeats,
      payload: {
        text: text.slice(0, length),
        codec,
        truncated: payload.length < size || text.length > length,
        bytes: size,
      },
      error: error && this.mask.apply(error.slice(0, length)),
      damagedFields: stored.damagedFields?.length ? stored.damagedFields : undefined,
    };
  }

  /** With a cause, errors are read first, and then only the payloads of the jobs that have it. */
  private async step(
    { handle }: TrackedQueue,
    search: MessageSearch,
    cursor: string | undefined,
    wanted: Wanted,
  ): Promise<WalkStep> {
    if (!search.cause) return handle.walk(search, cursor, wanted);
    const step = await handle.walk(search, cursor, 'errors');
    const messages = step.messages.filter(({ error }) => causeIdOf(error && this.mask.apply(error)) === search.cause);
    if (wanted === 'ids') return { ...step, messages };
    const whole = await handle.read(messages.map(({ id }) => id));
    return { ...step, messages: whole.flatMap((message) => (message?.state === 'failed' ? message : [])) };
  }

  private async page(queue: TrackedQueue, query: MessageQuery): Promise<MessageList> {
    requireState(queue, query);
    const { messages, total, nextCursor } = await this.pages.of(queue, query);
    this.payloads.learn(queue, messages);
    return { items: messages.map((message) => this.viewOf(queue, message)), total, nextCursor };
  }

  private async search(queue: TrackedQueue, query: MessageQuery): Promise<MessageList> {
    let [from, given] = query.cursor ? decodeCursor(query.cursor, searchPosition) : [null, 0];
    const stopAt = Date.now() + SEARCH_FOR_MS;
    const items: Message[] = [];
    let next: z.infer<typeof searchPosition> | null = null;
    let searched = 0;

    for await (const step of this.matches(queue, query, 'whole', from ?? undefined)) {
      const taken = step.messages.slice(given, given + query.limit - items.length);
      items.push(...taken.map((message) => this.viewOf(queue, message)));
      given += taken.length;
      searched = step.passed;
      next = given < step.messages.length ? [step.from ?? null, given] : step.nextCursor ? [step.nextCursor, 0] : null;
      given = 0;
      if (items.length === query.limit || Date.now() > stopAt) break;
    }
    return { items, total: items.length, nextCursor: next && encodeCursor(next), complete: next === null, searched };
  }
}

export async function readOne({ handle }: TrackedQueue, id: string): Promise<StoredMessage> {
  const [message] = await handle.read([id]);
  if (!message) throw new Refusal(404, 'not-found', 'This queue has no message with that id.');
  return message;
}

export function revisionOf({ payload }: StoredMessage): string {
  return createHmac('sha256', REVISION_KEY).update(payload).digest('base64url').slice(0, 22);
}

function requireState(
  { reading }: TrackedQueue,
  { state, dueFrom, dueTo, cause, finishedBefore }: MessageSearch,
): void {
  if ((cause && state !== 'failed') || (finishedBefore && state !== 'failed' && state !== 'completed')) {
    throw new Refusal(400, 'invalid-input', 'Only failed jobs have a cause, and only finished ones a finishing time.');
  }
  if (reading.counts[state] === undefined) {
    throw new Refusal(400, 'invalid-input', `state: this queue has only ${Object.keys(reading.counts).join(', ')}.`);
  }
  if (state !== 'delayed' && (dueFrom ?? dueTo) !== undefined)
    throw new Refusal(400, 'invalid-input', 'Only delayed messages have a due time.');
}
