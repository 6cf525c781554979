import type { Bytes } from '@/server/bytes';
import type { RedisNode } from './node';

export interface Client {
  address: string;
  name: Bytes;
  ageMs: number;
}

/** The connections of one kind to one database, or null if the server does not say. */
export async function readClients(node: RedisNode, type: 'normal' | 'pubsub', db: number): Promise<Client[] | null> {
  const list = await node.tolerate(['CLIENT', 'LIST', 'TYPE', type]);
  if (typeof list !== 'string') return null;
  return [...list.matchAll(/ addr=(\S+) .*? name=(\S*) age=(\d+) .*? db=(\d+)/g)].flatMap(
    ([, address = '', name = '', age, ownDb]) =>
      Number(ownDb) === db ? { address, name, ageMs: 1000 * Number(age) } : [],
  );
}
