import type { Bytes } from '@/server/bytes';
import type { ScanPass } from '../../key-listener';
import type { RedisNode } from '../../node';
import { type Command, isFailure, itemsOf, numberOf } from '../../replies';
import { countCommands, isBullmqMeta, parseCounts } from '../bullmq/counts';
import { BullmqFormat } from '../bullmq/format';
import { WaitingAge } from '../bullmq/waiting-age';
import type { WatchedQueue } from '../queue-format';
import { BullQueue } from './queue';

const COUNTER = ':id';
const LISTS = ['wait', 'paused', 'active'];
const SETS = ['delayed', 'completed', 'failed'];
/** A worker keeps this set, even while its queue is empty. */
const WORKER_MARK = 'stalled-check';

/** Bull has no meta key, so its queues are found by their job counters, and known by those keys. */
export class BullFormat extends BullmqFormat {
  override readonly stem = undefined;

  override markedBy(name: Bytes): Bytes[] {
    return name.endsWith(COUNTER) && queueOf(name).includes(':') ? [name] : [];
  }

  override *ownersOf(name: Bytes): Iterable<Bytes> {
    for (const queue of super.ownersOf(name)) yield queue + COUNTER;
  }

  override homeOf(key: Bytes): Bytes {
    return key;
  }

  override recalls(key: Bytes, memo: string): boolean {
    return memo === 'bull' && key.endsWith(COUNTER);
  }

  /** Applications have `:id` keys of their own, perhaps millions, so most get one cheap command. */
  override async sift(node: RedisNode, keys: Bytes[], paced: ScanPass['paced']): Promise<Bytes[]> {
    const siblings = [...LISTS, ...SETS, WORKER_MARK];
    const present = await paced(() =>
      node.batch(keys.map((key): Command => ['EXISTS', ...siblings.map((suffix) => `${queueOf(key)}:${suffix}`)])),
    );
    const found: Bytes[] = [];
    for (const [index, key] of keys.entries())
      if (numberOf(present[index]) && (await paced(() => isBull(node, queueOf(key))))) found.push(key);
    return found;
  }

  override open(key: Bytes): WatchedQueue {
    const queue = queueOf(key);
    const clients = (): number | null => this.workersOf(queue);
    const age = new WaitingAge(() => this.topology.nodeFor(key), queue);
    return {
      handle: new BullQueue(this.topology, queue),
      clients,
      commands: (now) => [['GET', key], ['EXISTS', `${queue}:meta-paused`], ...countCommands(queue, now)],
      async parse([counter, paused, ...replies], now) {
        if (isFailure(counter)) return counter.err.includes('WRONGTYPE') ? null : undefined;
        // An application may move to BullMQ and keep the queue's name.
        if (counter === null || isBullmqMeta(replies[0])) return null;
        const { reading, frontId } = parseCounts(queue, replies);
        const { delayed, waiting, active, completed = 0, failed = 0 } = reading.counts;
        return {
          ...reading,
          key,
          kind: 'bull',
          counts: { delayed, waiting, active, completed, failed },
          paused: paused === 1,
          workers: clients(),
          waitingSince: await age.since(frontId, now),
          unwritable: 'bull',
          eventCount: (numberOf(counter) ?? 0) + completed + failed,
        };
      },
    };
  }
}

function queueOf(key: Bytes): Bytes {
  return key.slice(0, -COUNTER.length);
}

/** Any application may have a counter beside a list called `active`, so it takes a worker's mark or a real job. */
async function isBull(node: RedisNode, queue: Bytes): Promise<boolean> {
  const [ofBullmq, worked, ...ids] = await node.batch([
    ['EXISTS', `${queue}:events`],
    ['EXISTS', `${queue}:${WORKER_MARK}`],
    ...LISTS.map((list): Command => ['LRANGE', `${queue}:${list}`, 0, 2]),
    ...SETS.map((set): Command => ['ZRANGE', `${queue}:${set}`, 0, 2]),
  ]);
  if (ofBullmq !== 0) return false;
  if (worked === 1) return true;
  const checks = ids.flatMap((reply) => itemsOf(reply)).map((id): Command => ['HEXISTS', `${queue}:${id}`, 'opts']);
  return (await node.batch(checks)).includes(1);
}
