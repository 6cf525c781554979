import { hash, randomUUID } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import { type Bytes, toBuffer } from '@/server/bytes';
import type {
  BulkWork,
  ChangeResult,
  MessageChange,
  MessageFilter,
  MessagePage,
  NewMessage,
  QueueHandle,
  StoredMessage,
  Transfer,
  WalkStep,
  Wanted,
} from '../../../queue-source';
import type { RedisNode } from '../../node';
import type { Command } from '../../replies';
import type { Topology } from '../../topology';
import { paceLongWork, readAll } from '../ranges';
import type { QueueKeys } from './keys';
import { delayedMessage, isWaitingId, layoutOf, pack, payloadIn, repack } from './members';
import { OfferOrder } from './offer-order';
import { MemberReader } from './reader';
import { TRANSFER_BATCH } from './script';
import { MemberWriter, type Order } from './writer';

/** A binary payload decodes only when whole, so a page cuts payloads short only once it holds this much. */
const WHOLE_BYTES_PER_PAGE = 8 * 1024 * 1024;
const PREVIEW_BYTES = 2048;

export class RedissonQueue implements QueueHandle {
  readonly transfer: Transfer;
  private readonly reader: MemberReader;
  private readonly writer: MemberWriter;
  /** Waiting messages that were changed and not listed since. A second click must not reach an equal payload. */
  private readonly spent = new LRUCache<string, true>({ maxSize: 10_000, sizeCalculation: () => 1 });

  constructor(
    private readonly topology: Topology,
    private readonly keys: QueueKeys,
    private readonly secret: string,
  ) {
    this.reader = new MemberReader(() => this.node, keys, secret);
    this.writer = new MemberWriter(() => this.node, keys, secret);
    this.transfer = { moveDue: () => this.moveDue(), takeDeeds: () => this.writer.takeDeeds() };
  }

  private get node(): RedisNode {
    return this.topology.nodeFor(this.keys.schedule);
  }

  async page(filter: MessageFilter, paging: { cursor?: string; offset: number; limit: number }): Promise<MessagePage> {
    const messages: StoredMessage[] = [];
    let { cursor, offset } = paging;
    let bytes = 0;
    for (;;) {
      const { total, nextCursor, ...step } = await this.reader.stretch(
        filter,
        cursor,
        offset,
        paging.limit - messages.length,
      );
      for (const message of this.listed(step.messages)) {
        bytes += message.size;
        const whole = bytes <= WHOLE_BYTES_PER_PAGE;
        messages.push(
          whole ? message : { ...message, payload: Buffer.from(message.payload.subarray(0, PREVIEW_BYTES)) },
        );
      }
      if (!nextCursor || messages.length >= paging.limit) return { messages, total, nextCursor };
      [cursor, offset] = [nextCursor, 0];
    }
  }

  async walk(filter: MessageFilter, cursor: string | undefined, wanted: Wanted): Promise<WalkStep> {
    const sought = typeof wanted === 'object' ? wanted : undefined;
    const step = await paceLongWork(this.node, () => this.reader.stretch(filter, cursor, 0, undefined, sought));
    return { ...step, messages: this.listed(step.messages) };
  }

  async read(ids: readonly string[]): Promise<(StoredMessage | undefined)[]> {
    return (await this.reader.read(ids)).map((message) => {
      if (message?.state !== 'waiting') return message;
      // Equal payloads can have had the same id, and each must be restorable.
      return this.spent.has(message.id) ? undefined : { ...message, options: randomUUID() };
    });
  }

  async countDue(edges: readonly number[]): Promise<number[]> {
    const counts = edges
      .slice(1)
      .map((end, index): Command => ['ZCOUNT', this.keys.schedule, edges[index] ?? 0, `(${end}`]);
    return (await readAll(this.node, counts)).map(Number);
  }

  async add(messages: readonly NewMessage[]): Promise<{ id: string; added: boolean }[]> {
    const orders = messages.map(({ payload, dueAt, uniqueId, options = '' }): Order => {
      const member = pack(payload, uniqueId ? hash('sha256', uniqueId + options, 'buffer') : undefined);
      return {
        id: this.reader.note(member, delayedMessage(member, dueAt, this.secret)).id,
        member,
        dueAt: Math.max(dueAt, 0),
      };
    });
    const verdicts = await this.writer.write('add', orders);
    return verdicts.map(({ outcome, message }) => ({ id: message.id, added: outcome === 'done' }));
  }

  paced<Result>(batch: () => Promise<Result>): Promise<Result> {
    return paceLongWork(this.node, batch);
  }

  async inCheapestOrder(ids: string[], { state, action }: BulkWork): Promise<string[]> {
    // A waiting message's id has its place, which taking out those behind it leaves true.
    if (state === 'waiting') return ids.toReversed();
    if (action !== 'cancel' && action !== 'deliver') return ids;
    const offerOrder = await OfferOrder.read(this.reader, ids);
    if (!offerOrder) return ids;
    const sorted = await offerOrder.sort(this, ids, action === 'deliver');
    this.writer.goBy(offerOrder);
    return sorted;
  }

  async change(changes: readonly MessageChange[]): Promise<ChangeResult[]> {
    const action = changes[0]?.action;
    if (!action || action === 'retry' || action === 'prioritize') return changes.map(() => ({ outcome: 'changed' }));
    const members = await this.reader.membersOf(changes.map(({ id }) => id));
    const plans = changes.map((change, index) =>
      planOf(change, this.spent.has(change.id) ? undefined : members[index]),
    );
    const orders = plans.flatMap((plan) => ('member' in plan ? plan : []));
    for (const { id, waiting } of orders) if (waiting) this.spent.set(id, true);
    const verdicts = await this.writer.write(action, orders).catch((error) => {
      if (error.code !== 'unknown') for (const { id } of orders) this.spent.delete(id);
      throw error;
    });

    return plans.map((plan) => {
      if (!('member' in plan)) return plan;
      const { outcome = 'gone', message } = verdicts.shift() ?? {};
      if (outcome !== 'done' || !message || plan.replacement === undefined) return { outcome };
      this.spent.delete(message.id);
      return { outcome, id: this.reader.note(plan.replacement, message).id };
    });
  }

  /**
   * The id of the due message that clients fail on. One that fails has taken the members ahead of it off the list but
   * not off the schedule, so `unlisted` tells which of two layouts it cannot read.
   */
  async findObstacle(now: number, subscribed: boolean, unlisted: number): Promise<string | null> {
    const { messages } = await this.page({ state: 'delayed', dueTo: now }, { offset: 0, limit: TRANSFER_BATCH });
    const malformed = messages.find(({ damaged }) => damaged);
    if (malformed || !subscribed) return malformed?.id ?? null;
    const members = await this.reader.membersOf(messages.map(({ id }) => id));
    const layouts = members.map((member = '') => layoutOf(toBuffer(member)));
    const suspect = layouts.findIndex((layout, index) => index >= unlisted && layout !== 'both');
    const mixed = layouts.includes('old') && layouts.includes('new');
    return mixed || (unlisted > 0 && suspect === unlisted) ? (messages[suspect]?.id ?? null) : null;
  }

  private listed(messages: StoredMessage[]): StoredMessage[] {
    if (this.spent.size) for (const { id } of messages) this.spent.delete(id);
    return messages;
  }

  private async moveDue(): Promise<number> {
    const due: MessageFilter = { state: 'delayed', dueTo: Date.now() };
    if (!(await this.node.call('ZCOUNT', this.keys.schedule, '-inf', Date.now()))) return 0;
    let cursor: string | undefined;
    do {
      const { messages, nextCursor } = await this.reader.stretch(due, cursor, 0, TRANSFER_BATCH);
      const sound = messages.filter(({ damaged }) => !damaged);
      const members = await this.reader.membersOf(sound.map(({ id }) => id));
      // A message that was moved to later since this read must stay.
      const orders = sound.map(({ id, size, dueAt }, index): Order => {
        const member = members[index] ?? '';
        return { id, member, headerBytes: member.length - size, onlyIfDueAt: dueAt ?? undefined };
      });
      const deliver = (): Promise<unknown[]> => this.writer.write('deliver', orders);
      if (orders.length) return (await (orders.length === TRANSFER_BATCH ? this.paced(deliver) : deliver())).length;
      cursor = nextCursor ?? undefined;
    } while (cursor);
    return 0;
  }
}

/** What to ask of the server, or the result where that is plain without asking. */
function planOf(change: MessageChange, member: Bytes | undefined): Order | ChangeResult {
  if (member === undefined) return { outcome: 'gone' };
  const { id } = change;
  const waiting = isWaitingId(id);
  if (change.state !== (waiting ? 'waiting' : 'delayed')) return { outcome: 'changed' };
  if (change.action === 'cancel') return { id, member, waiting };
  if (waiting) {
    const unchanged = change.action === 'edit' && change.was.toString('latin1') === member;
    return unchanged ? { id, member, waiting, replacement: change.payload.toString('latin1') } : { outcome: 'changed' };
  }

  const payload = payloadIn(toBuffer(member));
  if (!payload) return { outcome: 'refused', reason: 'This message is malformed, so it can only be set aside.' };
  if (change.action === 'reschedule') return { id, member, dueAt: change.dueAt, onlyIfDueAt: change.onlyIfDueAt };
  if (change.action !== 'edit') return { id, member, headerBytes: member.length - payload.length };
  return payload.equals(change.was)
    ? { id, member, replacement: repack(member, change.payload) }
    : { outcome: 'changed' };
}
