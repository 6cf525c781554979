import { toInstant } from '@/lib/instant';
import type { QueueSetup } from '@/lib/schemas/queue-controls';
import { type Bytes, readable, toBuffer } from '@/server/bytes';
import { readClients } from '../../client-list';
import type { RedisNode } from '../../node';
import { splitQueueKey } from './keys';

/** Stands between the queue's part of a connection's name and the worker's own name, if it has one. */
const OWN_NAME = ':w:';

/** How many connections bear each name that a worker might have, or null if the server does not say. */
export async function readWorkerNames(node: RedisNode, db: number): Promise<Map<Bytes, number> | null> {
  const clients = await readClients(node, 'normal', db);
  if (!clients) {
    node.abilities.missing.add('CLIENT LIST');
    return null;
  }
  const counts = new Map<Bytes, number>();
  for (const { name } of clients) {
    const [queue = ''] = name.split(OWN_NAME);
    counts.set(queue, (counts.get(queue) ?? 0) + 1);
  }
  return counts;
}

export async function listWorkers(node: RedisNode, db: number, queueKey: Bytes): Promise<QueueSetup['workers']> {
  const workers = (await readClients(node, 'normal', db))?.flatMap(({ address, name, ageMs }) => {
    const [queue, ownName] = name.split(OWN_NAME);
    if (queue !== workerNameOf(queueKey)) return [];
    return { address, name: ownName ? readable(ownName) : null, connectedAt: toInstant(Date.now() - ageMs) };
  });
  return workers ?? null;
}

export function workerNameOf(queueKey: Bytes): Bytes {
  const { prefix, name } = splitQueueKey(queueKey);
  return `${prefix}:${toBuffer(name).toString('base64')}`;
}
