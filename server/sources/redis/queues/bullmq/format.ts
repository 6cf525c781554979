import type { Bytes } from '@/server/bytes';
import type { ScanPass } from '../../key-listener';
import type { RedisNode } from '../../node';
import { isFailure } from '../../replies';
import type { Topology } from '../../topology';
import type { QueueFormat, WatchedQueue } from '../queue-format';
import { countCommands, isBullmqMeta, metaCommand, parseCounts } from './counts';
import { BullmqQueue } from './queue';
import { OwnerVersion } from './version';
import { WaitingAge } from './waiting-age';
import { readWorkerNames, workerNameOf } from './workers';

const META = ':meta';

/** BullMQ's queues are found by their meta keys, and their workers by the names of their connections. */
export class BullmqFormat implements QueueFormat {
  readonly stem: string | undefined = 'meta';
  readonly countClientsEveryMs = 5000;
  private readonly workerNames = new WeakMap<RedisNode, Map<Bytes, number> | null>();

  constructor(protected readonly topology: Topology) {}

  markedBy(name: Bytes): Bytes[] {
    const key = name.slice(0, -META.length);
    return name.endsWith(META) && key.includes(':') ? [key] : [];
  }

  *ownersOf(name: Bytes): Iterable<Bytes> {
    for (let colon = name.lastIndexOf(':'); colon > 0; colon = name.lastIndexOf(':', colon - 1))
      yield name.slice(0, colon);
  }

  homeOf(key: Bytes): Bytes {
    return key + META;
  }

  recalls(_key: Bytes, memo: string): boolean {
    return memo === 'bullmq';
  }

  /** Applications have `:meta` keys of their own, perhaps millions, so this is one cheap command for each. */
  async sift(node: RedisNode, keys: Bytes[], paced: ScanPass['paced']): Promise<Bytes[]> {
    const metas = await paced(() => node.batch(keys.map(metaCommand)));
    return keys.filter((_, index) => isBullmqMeta(metas[index]));
  }

  async countClients(node: RedisNode, known: ReadonlyMap<Bytes, unknown>, discovering: boolean): Promise<Bytes[]> {
    if (discovering ? !this.workerNames.has(node) : known.size)
      this.workerNames.set(node, await readWorkerNames(node, this.topology.db));
    else if (!discovering) this.workerNames.delete(node);
    return [];
  }

  open(key: Bytes): WatchedQueue {
    const node = (): RedisNode => this.topology.nodeFor(key + META);
    const clients = (): number | null => this.workersOf(key);
    const [owner, age] = [new OwnerVersion(node, key), new WaitingAge(node, key)];
    return {
      handle: new BullmqQueue(this.topology, key),
      clients,
      commands: (now) => countCommands(key, now),
      async parse(replies, now) {
        const [meta] = replies;
        if (isFailure(meta)) return meta.err.includes('WRONGTYPE') ? null : undefined;
        if (!isBullmqMeta(meta)) return null;
        const { reading, version, frontId, hasWakeUps } = parseCounts(key, replies);
        const [unwritable, waitingSince] = await Promise.all([
          owner.obstacle(version, hasWakeUps),
          age.since(frontId, now),
        ]);
        return { ...reading, workers: clients(), unwritable, waitingSince };
      },
    };
  }

  protected workersOf(queue: Bytes): number | null {
    const names = this.workerNames.get(this.topology.nodeFor(queue + META));
    return names ? (names.get(workerNameOf(queue)) ?? 0) : null;
  }
}
