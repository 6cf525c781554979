import type { Bytes } from '@/server/bytes';
import { chunksOf } from '@/server/chunks';
import { readClients } from '../../client-list';
import type { RedisNode } from '../../node';
import { isFailure, itemsOf, pairsOf } from '../../replies';
import { CHANNEL } from './keys';

/** How many clients of one server listen on each delayed queue's channel, or null if it does not say. */
export async function readSubscribers(node: RedisNode): Promise<Map<Bytes, number> | null> {
  if (!node.abilities.channels) return null;
  const channels = await node.tolerate(['PUBSUB', 'CHANNELS', `${CHANNEL}:*`]);
  if (isFailure(channels)) return null;
  const replies = await Promise.all(
    [...chunksOf(itemsOf(channels), 500)].map((chunk) => node.tolerate(['PUBSUB', 'NUMSUB', ...chunk])),
  );
  if (replies.some(isFailure)) return null;
  return new Map(replies.flatMap(pairsOf).map(([channel, count]) => [channel, Number(count)]));
}

/** Channels know no database. Without this, a queue of another database would be listed, and written to, in this one. */
export async function hasSubscriberIn(node: RedisNode, db: number): Promise<boolean> {
  return (await readClients(node, 'pubsub', db))?.some(({ name }) => name !== 'lockwatch') ?? db === 0;
}
