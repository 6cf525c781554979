import type { Bytes } from '@/server/bytes';
import type { QueueHandle, QueueReading } from '../../queue-source';
import type { ScanPass } from '../key-listener';
import type { RedisNode } from '../node';
import type { Command, Reply } from '../replies';

export type Counted = Omit<QueueReading, 'activity'> & {
  /** A number that moves with the queue's traffic, for when writes are not reported. */
  eventCount: number;
  /** When the reading will change though nothing is written. */
  changesAt?: number;
};

/** One queue of some library, with whatever must be kept between its readings. */
export interface WatchedQueue {
  handle: QueueHandle;
  commands(now: number): Command[];
  /** Null if this is not such a queue, and undefined if the server would not say. */
  parse(replies: Reply[], now: number): Promise<Counted | null | undefined>;
  /** How many clients serve it, as last counted. */
  clients(): number | null;
}

/** How one library lays out its queues. A queue is known by a key, which no other format may also use. */
export interface QueueFormat {
  /** Four letters that each mark has. Without them, marks are sought among all names, which takes longer. */
  readonly stem?: string;
  readonly countClientsEveryMs: number;
  /** The key of the queue that this name is the mark of, if it may be one. */
  markedBy(name: Bytes): Bytes[];
  /** The keys of the queues that this name could be a part of. */
  ownersOf(name: Bytes): Iterable<Bytes>;
  /** A name in the queue's cluster slot. */
  homeOf(key: Bytes): Bytes;
  /** Keeps the keys that really are queues. */
  sift(node: RedisNode, keys: Bytes[], paced: ScanPass['paced']): Promise<Bytes[]>;
  /** Counts one server's clients, and gives the keys of unknown queues that they show to exist. */
  countClients(node: RedisNode, known: ReadonlyMap<Bytes, unknown>, discovering: boolean): Promise<Bytes[]>;
  /** Whether a queue from an earlier run is of this format. Its memo is its kind, unless it gave one of its own. */
  recalls(key: Bytes, memo: string): boolean;
  open(key: Bytes, memo?: string): WatchedQueue;
}
