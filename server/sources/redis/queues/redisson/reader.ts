import { LRUCache } from 'lru-cache';
import { type Bytes, toBuffer } from '@/server/bytes';
import { weighedChunksOf } from '@/server/chunks';
import type { MessageFilter, Sought, StoredMessage, WalkStep } from '../../../queue-source';
import type { RedisNode } from '../../node';
import { type Command, itemsOf, pairsOf, type Reply } from '../../replies';
import { type Entry, listRange, paceLongWork, type Range, readAll, scoreOf, sortedRange } from '../ranges';
import type { QueueKeys } from './keys';
import {
  contentIdOf,
  delayedMessage,
  globOf,
  isWaitingId,
  isWellFormedId,
  payloadIn,
  placeIn,
  waitingMessage,
} from './members';

export const BYTES_PER_CALL = 256 * 1024;
/** How many list entries the server can pass in about two milliseconds. */
export const ENTRIES_PER_CALL = 60_000;
/** How far in from each end of a list an entry is sought before the whole list is charged for. */
export const NEAR = 250;
const MOST_PER_READ = 1000;
const FIRST_READ = 4;

type Held = { id: string; member: Bytes };
/** `reach` is how many list entries a command may pass. */
type Look = { reach: number; commandOf(held: Held): Command };
type Met = [message: StoredMessage, member: Bytes];

/** The bytes behind the ids that were handed out lately. Ids come from content, so all queues can share it. */
const recent = new LRUCache<string, Bytes>({
  maxSize: 64 * 1024 * 1024,
  sizeCalculation: ({ length }) => length + 120,
});

/** Reads one queue's messages, and finds the stored bytes that an id stands for. */
export class MemberReader {
  /** A member's size cannot be asked for, so each read is sized by the one before. */
  private perRead = FIRST_READ;
  /** When the first of the messages that were last sought together is due. */
  private soughtFrom: number | undefined;

  constructor(
    private readonly node: () => RedisNode,
    private readonly keys: QueueKeys,
    private readonly secret: string,
  ) {}

  /** One call's worth of a list, which may be fewer than asked for. */
  async stretch(
    filter: MessageFilter,
    cursor: string | undefined,
    offset = 0,
    most = MOST_PER_READ,
    sought?: Sought,
  ): Promise<WalkStep> {
    const { entries, ...place } = await this.rangeOf(filter).stretch(cursor, offset, Math.min(most, this.perRead));
    this.resize(entries);
    const first = place.passed - entries.length;
    // Making and remembering an id costs as much as decoding does, so a search spares its misses that.
    const holds = sought?.anyOf.some(isWellFormedId) ? undefined : sought?.holds;
    const messages: StoredMessage[] = [];
    for (const [index, { member, score }] of entries.entries()) {
      const bytes = holds && toBuffer(member);
      if (bytes && !holds((score !== null && payloadIn(bytes)) || bytes)) continue;
      messages.push(this.messageOf({ member, score }, first + index));
    }
    return { ...place, messages };
  }

  /** The delayed members in the order in which they were offered. */
  async *offered(): AsyncGenerator<Bytes[]> {
    for await (const entries of this.entriesIn(listRange(this.node(), [this.keys.offered], 'left')))
      yield entries.map(({ member }) => member);
  }

  note(member: Bytes, message: StoredMessage): StoredMessage {
    recent.set(contentIdOf(message.id), member);
    return message;
  }

  /** The bytes for each id, which need not be stored any longer. */
  async membersOf(ids: readonly string[]): Promise<(Bytes | undefined)[]> {
    const found = new Map(ids.filter(isWellFormedId).map((id) => [contentIdOf(id), recent.get(contentIdOf(id))]));
    const lacking = ids.filter((id) => isWellFormedId(id) && found.get(contentIdOf(id)) === undefined);
    const waiting = new Set(lacking.filter(isWaitingId).map(contentIdOf));
    const delayed = new Set(lacking.filter((id) => !isWaitingId(id)));
    await gather(waiting, this.walk({ state: 'waiting' }), found);
    if (delayed.size > 1)
      this.soughtFrom = (await gather(delayed, this.seekDelayed(delayed), found)) ?? this.soughtFrom;
    else await gather(delayed, this.scanDelayed([...delayed][0]), found);
    return ids.map((id) => (isWellFormedId(id) ? found.get(contentIdOf(id)) : undefined));
  }

  async read(ids: readonly string[]): Promise<(StoredMessage | undefined)[]> {
    const members = await this.membersOf(ids);
    const held = ids.flatMap((id, index) => (members[index] === undefined ? [] : { id, member: members[index] }));
    const messages = new Map<string, StoredMessage>();
    const delayed = held.filter(({ id }) => !isWaitingId(id));
    const scoring: Look = { reach: 0, commandOf: ({ member }) => ['ZSCORE', this.keys.schedule, member] };
    for (const [{ id, member }, score] of await this.ask(delayed, scoring))
      if (score !== null) messages.set(id, delayedMessage(member, scoreOf(String(score)), this.secret));
    for (const { id, member } of await this.stillWaiting(held.filter(({ id }) => isWaitingId(id))))
      messages.set(id, waitingMessage(member, placeIn(id), this.secret));
    return ids.map((id) => messages.get(id));
  }

  /** Looking through a list takes as long as the list is, so the place where each was listed comes first, then the ends. */
  private async stillWaiting(held: Held[]): Promise<Held[]> {
    if (!held.length) return [];
    const { destination } = this.keys;
    const length = Number(await this.node().call('LLEN', destination));
    const search = (reach: number, ...options: (string | number)[]): Look => ({
      reach,
      commandOf: ({ member }) => ['LPOS', destination, member, ...options],
    });
    const shortcuts: Look[] = [
      { reach: NEAR, commandOf: ({ id }) => ['LINDEX', destination, placeIn(id)] },
      ...[-1, 1].map((side) => search(NEAR, 'RANK', side, 'MAXLEN', NEAR)),
    ];
    const found: Held[] = [];
    let unseen = held;
    for (const look of [...(length * held.length > ENTRIES_PER_CALL ? shortcuts : []), search(length)]) {
      const replies = await this.ask(unseen, look);
      unseen = [];
      for (const [each, reply] of replies)
        (typeof reply === 'number' || reply === each.member ? found : unseen).push(each);
    }
    return found;
  }

  /** One command for each, in short calls. */
  private async ask(held: Held[], { reach, commandOf }: Look): Promise<[Held, Reply][]> {
    const weightOf = ({ member }: Held): number => member.length / BYTES_PER_CALL + reach / ENTRIES_PER_CALL;
    const answers: [Held, Reply][] = [];
    for (const chunk of weighedChunksOf(held, 250, 1, weightOf)) {
      const replies = await readAll(this.node(), chunk.map(commandOf));
      for (const [index, each] of chunk.entries()) answers.push([each, replies[index] ?? null]);
    }
    return answers;
  }

  /**
   * A bulk action goes in order of offering or of due time, so its next batch is at the head of the one or near its
   * last in the other. Without that, a selection that is larger than what is remembered would cost a scan for each
   * batch. Only a scan is sure to meet what moves meanwhile.
   */
  private async *seekDelayed(wanted: ReadonlySet<string>): AsyncGenerator<Met[]> {
    for await (const members of this.offered()) {
      const before = wanted.size;
      yield members.map((member) => [this.messageOf({ member, score: 0 }, 0), member]);
      if (wanted.size === before) break;
    }
    yield* this.walk({ state: 'delayed', dueFrom: this.soughtFrom });
    yield* this.scanDelayed();
  }

  /** For one id the server filters. */
  private async *scanDelayed(only?: string): AsyncGenerator<Met[]> {
    const node = this.node();
    const filter = only ? ['MATCH', globOf(only)] : [];
    let cursor = '0';
    do {
      const count = only ? MOST_PER_READ : this.perRead;
      const [next, flat] = itemsOf<Reply>(
        await paceLongWork(node, () => node.call('ZSCAN', this.keys.schedule, cursor, 'COUNT', count, ...filter)),
      );
      const entries = pairsOf(flat).map(([member, score]) => ({ member, score: scoreOf(score) }));
      this.resize(entries);
      yield entries.map((entry) => [this.messageOf(entry, 0), entry.member]);
      cursor = String(next);
    } while (cursor !== '0');
  }

  private async *walk(filter: MessageFilter): AsyncGenerator<Met[]> {
    for await (const entries of this.entriesIn(this.rangeOf(filter)))
      yield entries.map((entry) => [this.messageOf(entry, 0), entry.member]);
  }

  private async *entriesIn(range: Range): AsyncGenerator<Entry[]> {
    let cursor: string | undefined;
    do {
      const { entries, nextCursor } = await paceLongWork(this.node(), () => range.stretch(cursor, 0, this.perRead));
      this.resize(entries);
      yield entries;
      cursor = nextCursor ?? undefined;
    } while (cursor);
  }

  private rangeOf({ state, dueFrom, dueTo }: MessageFilter): Range {
    return state === 'delayed'
      ? sortedRange(this.node(), this.keys.schedule, { from: dueFrom, to: dueTo })
      : listRange(this.node(), [this.keys.destination], 'left');
  }

  private messageOf({ member, score }: Entry, place: number): StoredMessage {
    return this.note(
      member,
      score === null ? waitingMessage(member, place, this.secret) : delayedMessage(member, score, this.secret),
    );
  }

  private resize(entries: Entry[]): void {
    if (!entries.length) return;
    const mean = entries.reduce((sum, { member }) => sum + member.length, 1) / entries.length;
    const supported = Math.max(this.perRead, 8 * entries.length);
    this.perRead = Math.min(Math.ceil(BYTES_PER_CALL / mean), supported, MOST_PER_READ);
  }
}

/** Reads only until all that are wanted have been met, and gives the earliest due time among those. */
async function gather(
  wanted: Set<string>,
  steps: AsyncIterable<Met[]>,
  found: Map<string, Bytes | undefined>,
): Promise<number | undefined> {
  if (!wanted.size) return undefined;
  let earliest: number | undefined;
  for await (const step of steps) {
    for (const [{ id, dueAt }, member] of step) {
      if (!wanted.delete(contentIdOf(id))) continue;
      found.set(contentIdOf(id), member);
      if (dueAt !== null) earliest = Math.min(earliest ?? dueAt, dueAt);
    }
    if (!wanted.size) break;
  }
  return earliest;
}
