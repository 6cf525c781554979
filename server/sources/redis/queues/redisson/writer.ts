import { randomUUID } from 'node:crypto';
import { type Bytes, readable } from '@/server/bytes';
import { Refusal } from '@/server/refusal';
import type { Deed, StoredMessage } from '../../../queue-source';
import type { RedisNode } from '../../node';
import { type PartLimits, timelyWrite, writeInParts } from '../../timely-write';
import { paceLongWork, scoreOf } from '../ranges';
import type { QueueKeys } from './keys';
import { delayedMessage, placeIn, waitingMessage } from './members';
import type { OfferOrder } from './offer-order';
import { BYTES_PER_CALL } from './reader';
import { TRANSFER_BATCH, WRITE } from './script';

export type Action = 'add' | 'cancel' | 'deliver' | 'reschedule' | 'edit';

export interface Order {
  id: string;
  member: Bytes;
  waiting?: boolean;
  dueAt?: number;
  onlyIfDueAt?: number;
  headerBytes?: number;
  replacement?: Bytes;
}

export interface Verdict {
  outcome: 'done' | 'gone' | 'changed';
  message: StoredMessage;
}

type Answer =
  { verdicts: [Verdict['outcome'], score?: string][]; drift: number } | { forbidden: string; target: Bytes };

const PER_CALL: PartLimits<Order> = {
  count: 100,
  bytes: BYTES_PER_CALL,
  bytesOf: ({ member, replacement = '' }) => member.length + replacement.length,
};
const MOST_DEEDS_KEPT = 100_000;
const OFFER_ORDER_KEPT_MS = 60_000;
const [SCHEDULE, OFFERED, DESTINATION] = [1, 2, 3];
const TO_ADD = [
  ['RPUSH', OFFERED],
  ['ZADD', SCHEDULE],
];
const TO_REMOVE = [
  ['ZRANK', SCHEDULE],
  ['LPOS', OFFERED],
  ['LREM', OFFERED],
  ['ZREM', SCHEDULE],
];
const RIGHTS = {
  add: TO_ADD,
  cancel: TO_REMOVE,
  deliver: [['RPUSH', DESTINATION], ...TO_REMOVE],
  reschedule: [['ZADD', SCHEDULE]],
  edit: [...TO_ADD, ...TO_REMOVE],
};
const WAITING_RIGHTS = [
  ['LPOS', DESTINATION],
  ['LREM', DESTINATION],
  ['LSET', DESTINATION],
];
const TO_REMOVE_BY_PLACE = ['LINDEX', 'LRANGE', 'LSET'];

/** Writes to one queue in short calls, and notes what it did, since the queue itself keeps no record. */
export class MemberWriter {
  private readonly deeds: Deed[] = [];
  private readonly underWay = new Set<Promise<unknown>>();
  private bulk: { offerOrder: OfferOrder; expiry: NodeJS.Timeout } | undefined;
  /** How much nearer the head than expected the last entry was, since clients take entries out too. */
  private drift = 0;

  constructor(
    private readonly node: () => RedisNode,
    private readonly keys: QueueKeys,
    private readonly secret: string,
  ) {}

  write(action: Action, orders: readonly Order[]): Promise<Verdict[]> {
    return writeInParts(orders, PER_CALL, (part, isFirst) => {
      const send = (): Promise<Verdict[]> => {
        const sending = this.send(action, part).finally(() => this.underWay.delete(sending));
        this.underWay.add(sending);
        return sending;
      };
      return isFirst ? send() : paceLongWork(this.node(), send);
    });
  }

  /** For the removals that follow, until they pause. */
  goBy(offerOrder: OfferOrder): void {
    clearTimeout(this.bulk?.expiry);
    const forget = (): void => {
      this.bulk = undefined;
    };
    this.bulk = { offerOrder, expiry: setTimeout(forget, OFFER_ORDER_KEPT_MS).unref() };
    this.drift = 0;
  }

  async takeDeeds(): Promise<Deed[]> {
    await Promise.allSettled(this.underWay);
    return this.deeds.splice(0);
  }

  private async send(action: Action, orders: Order[]): Promise<Verdict[]> {
    const { schedule, offered, destination, channel } = this.keys;
    const removes = action === 'cancel' || action === 'deliver';
    const waiting = orders.some((order) => order.waiting);
    const places = removes && orders.length > 1 ? orders.map((order) => this.likelyPlaceOf(order)) : [];
    const placed = places.some((place) => place !== undefined);
    if (placed) this.bulk?.expiry.refresh();
    const answer = await timelyWrite<Answer>(this.node(), WRITE, [schedule, offered, destination], {
      action,
      channel,
      now: String(Date.now()),
      inspect: Math.min(TRANSFER_BATCH, Math.ceil(BYTES_PER_CALL / (orders[0]?.member.length || 1))),
      rights: [
        ...RIGHTS[action],
        ...(waiting ? WAITING_RIGHTS : []),
        ...(placed ? TO_REMOVE_BY_PLACE.map((command) => [command, waiting ? DESTINATION : OFFERED]) : []),
      ],
      drift: this.drift,
      mark: randomUUID(),
      // Lua would round a number of more than 14 digits on its way to the server.
      items: orders.map((order, index) => ({ ...order, dueAt: order.dueAt?.toFixed(), place: places[index] })),
    }).catch((error) => {
      if (error instanceof Refusal && error.code === 'unknown' && action !== 'add')
        for (const order of orders)
          this.note('unsure', messageAfter({ ...order, replacement: undefined }, this.secret));
      throw error;
    });
    if ('forbidden' in answer) {
      const right = `${answer.forbidden} on ${readable(answer.target)}`;
      throw new Refusal(403, 'missing-right', `Nothing was changed: this Redis user may not run ${right}.`);
    }
    if (placed) this.drift = answer.drift;
    return orders.slice(0, answer.verdicts.length).map((order, index) => {
      const [outcome = 'gone', score] = answer.verdicts[index] ?? [];
      const message = messageAfter(order, this.secret, score);
      if (outcome === 'done') this.note(action, message, order.id);
      if (removes && outcome !== 'changed') this.bulk?.offerOrder.noteRemoved(order.id);
      return { outcome, message };
    });
  }

  /** Waiting messages are cancelled from the far end, which leaves each where it was listed. */
  private likelyPlaceOf({ id, waiting }: Order): number | undefined {
    return waiting ? Number(placeIn(id)) : this.bulk?.offerOrder.placeOf(id);
  }

  private note(action: Deed['action'], message: StoredMessage, formerId?: string): void {
    if (this.deeds.length < MOST_DEEDS_KEPT) this.deeds.push({ action, at: Date.now(), message, formerId });
  }
}

function messageAfter(
  { id, member, replacement = member, waiting, dueAt }: Order,
  secret: string,
  score = '0',
): StoredMessage {
  return waiting
    ? waitingMessage(replacement, placeIn(id), secret)
    : delayedMessage(replacement, dueAt ?? scoreOf(score), secret);
}
