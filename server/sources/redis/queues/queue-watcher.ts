import { LRUCache } from 'lru-cache';
import type { Bytes } from '@/server/bytes';
import { chunksOf } from '@/server/chunks';
import { logFailure } from '@/server/repeat';
import type { QueueObserver, QueueSource } from '../../queue-source';
import type { ChangeFeed, FeedOf } from '../change-feed';
import type { KeyListener, ScanPass } from '../key-listener';
import type { RedisNode } from '../node';
import { Pacer, SHARE } from '../pacer';
import type { Topology } from '../topology';
import type { QueueFormat, WatchedQueue } from './queue-format';

const QUEUES_PER_READ = 25;
const RESYNC_FLAT_OUT_MS = 200;
const TICK_MS = 100;
const WRITTEN_TICK_MS = 15;
/** A queue that is written all the time is read this often. */
const WRITTEN_GAP_MS = 100;
const MOST_VIEWED = 3;
const VIEWED_FOR_MS = 600_000;
const POLL_EVERY_MS = 250;
/** Jobs become overdue, and workers leave, without any key being written. */
const REFRESH_EVERY_MS = 5000;

interface KnownQueue {
  key: Bytes;
  watched: WatchedQueue;
  activity: number;
  eventCount: number;
  readAt: number;
  changesAt?: number;
  /** Counts the writes that were reported, and the times when some may have been missed. */
  writes: number;
}

/** The queues of one format. */
interface Family {
  format: QueueFormat;
  known: Map<Bytes, KnownQueue>;
  unconfirmed: Set<Bytes>;
  /** Written since they were last read. */
  written: Set<KnownQueue>;
}

/** Finds the queues of each format, and keeps their counts current. */
export class QueueWatcher implements QueueSource, KeyListener {
  readonly stems: string[];
  private observer: QueueObserver | undefined;
  private readonly families: Family[];
  /** The keys of the queues whose messages were last looked at. */
  private readonly viewed = new LRUCache<Bytes, true>({ max: MOST_VIEWED, ttl: VIEWED_FOR_MS });

  constructor(
    private readonly topology: Topology,
    private readonly feedOf: FeedOf,
    formats: readonly QueueFormat[],
  ) {
    this.stems = formats.flatMap(({ stem }) => stem ?? []);
    this.families = formats.map((format) => ({ format, known: new Map(), unconfirmed: new Set(), written: new Set() }));
  }

  connect(observer: QueueObserver): void {
    this.observer = observer;
  }

  watch(node: RedisNode): void {
    // A reported write has a budget of its own, so that it never waits behind the refresh of every queue.
    const [reported, counting] = [new Pacer(node, SHARE.reportedQueues), new Pacer(node, SHARE.queues)];
    node.whileUp(WRITTEN_TICK_MS, async () => {
      for (const family of this.families) await this.readWritten(family, node, (read) => reported.run(read));
    });
    node.whileUp(TICK_MS, async () => {
      for (const family of this.families) await this.readDue(family, node, (read) => counting.run(read));
    });
    for (const family of this.families) {
      const listing = new Pacer(node, SHARE.extras);
      node.whileUp(family.format.countClientsEveryMs, () => listing.run(() => this.countClients(family, node)));
    }
  }

  owns(name: Bytes): boolean {
    return this.families.some((family) => ownersIn(family, name).length);
  }

  async reread(key: Bytes): Promise<void> {
    for (const family of this.families) {
      const queue = family.known.get(key);
      if (queue) await this.read(family, [queue]);
    }
  }

  checkpoint(key: Bytes): () => Promise<boolean> {
    this.viewed.set(key, true);
    const family = this.families.find(({ known }) => known.has(key));
    const feedNow = (): ChangeFeed | undefined => family && this.feedOf(this.homeOf(family, key));
    const [feed, queue] = [feedNow(), family?.known.get(key)];
    const [generation, writes] = [feed?.generation, queue?.writes];
    const isSame = (): boolean =>
      feedNow() === feed &&
      feed?.generation === generation &&
      family?.known.get(key) === queue &&
      queue?.writes === writes;
    return async () => isSame() && Boolean(await feed?.hasHeardEverything()) && isSame();
  }

  recall(key: Bytes, memo: string): void {
    const family = this.families.find(({ format }) => format.recalls(key, memo));
    if (family) this.adopt(family, key, memo);
  }

  forget(key: Bytes): void {
    if (this.families.some(({ known }) => known.delete(key))) this.observer?.forget(key);
  }

  prefixes(): Bytes[] {
    return [];
  }

  async scanned(names: Bytes[], pass: ScanPass, node: RedisNode): Promise<void> {
    for (const family of this.families) {
      if (pass.kind !== (family.format.stem ? 'stems' : 'everything')) continue;
      const keys = names.flatMap((name) => family.format.markedBy(name));
      await this.discover(family, node, keys, pass.paced);
    }
  }

  written(name: Bytes): boolean {
    for (const family of this.families) {
      for (const queue of ownersIn(family, name)) noteWrite(family, queue);
      for (const key of family.format.markedBy(name)) family.unconfirmed.add(key);
    }
    // Hearing each step of each job costs the server more than polling counts does, so it counts against the feed.
    return false;
  }

  async resync(node: RedisNode): Promise<void> {
    for (const family of this.families) for (const queue of family.known.values()) noteWrite(family, queue);
    const pacer = new Pacer(node, SHARE.catchingUp, RESYNC_FLAT_OUT_MS);
    for (const family of this.families.filter(({ known }) => known.size)) {
      await this.countClients(family, node);
      await this.readWritten(family, node, (read) => pacer.run(read));
    }
  }

  private homeOf({ format }: Family, key: Bytes): RedisNode {
    return this.topology.nodeFor(format.homeOf(key));
  }

  private async readWritten(family: Family, node: RedisNode, paced: ScanPass['paced']): Promise<void> {
    const readBefore = Date.now() - WRITTEN_GAP_MS;
    // Where no write is reported, those on screen may have been written at any time.
    const viewed = this.feedOf(node)?.followsEverything ? [] : [...this.viewed.keys()];
    const due = [...new Set([...family.written, ...viewed.flatMap((key) => family.known.get(key) ?? [])])].filter(
      ({ key, readAt }) => readAt <= readBefore && this.homeOf(family, key) === node,
    );
    for (const chunk of chunksOf(due, QUEUES_PER_READ)) await paced(() => this.read(family, chunk));
  }

  private async readDue(family: Family, node: RedisNode, paced: ScanPass['paced']): Promise<void> {
    const { known, unconfirmed } = family;
    const now = Date.now();
    const here = (key: Bytes): boolean => this.homeOf(family, key) === node;
    const staleBefore = now - (this.feedOf(node)?.followsEverything ? REFRESH_EVERY_MS : POLL_EVERY_MS);
    const stale = [...known.values()].filter(
      ({ key, readAt, changesAt = now }) => (readAt <= staleBefore || changesAt < now) && here(key),
    );
    for (const chunk of chunksOf(stale, QUEUES_PER_READ)) await paced(() => this.read(family, chunk));
    const suspects = [...unconfirmed].filter((key) => here(key) && unconfirmed.delete(key));
    await this.discover(family, node, suspects, paced);
  }

  private async discover(family: Family, node: RedisNode, keys: Bytes[], paced: ScanPass['paced']): Promise<void> {
    const { format, known } = family;
    const unknown = keys.filter((key) => !known.has(key));
    for (const suspects of chunksOf(unknown, 500)) {
      const found = await format.sift(node, suspects, paced);
      if (found.length) await format.countClients(node, known, true);
      for (const chunk of chunksOf(found, QUEUES_PER_READ)) {
        const queues = chunk.map((key) => this.adopt(family, key));
        await paced(() => this.read(family, queues));
      }
    }
  }

  private async read({ known, written: unread }: Family, queues: KnownQueue[]): Promise<void> {
    const now = Date.now();
    const written = new Set(queues.filter((queue) => unread.delete(queue)));
    const commands = queues.map(({ watched }) => watched.commands(now));
    const replies = await this.topology.batch(commands.flat());

    for (const [index, queue] of queues.entries()) {
      const counts = await queue.watched.parse(replies.splice(0, commands[index]?.length), now);
      if (written.has(queue)) queue.activity += 1;
      // A later read may have overtaken this one while it was parsed.
      if (known.get(queue.key) !== queue || queue.readAt > now) continue;
      queue.readAt = now;
      queue.changesAt = counts?.changesAt;
      if (counts === null) this.forget(queue.key);
      if (!counts) continue;
      const { eventCount, changesAt: _changesAt, ...reading } = counts;
      if (!written.has(queue) && eventCount !== queue.eventCount) queue.activity += 1;
      queue.eventCount = eventCount;
      this.observer?.observe({ ...reading, activity: queue.activity }, queue.watched.handle);
    }
  }

  private adopt({ format, known }: Family, key: Bytes, memo?: string): KnownQueue {
    const queue = known.get(key) ?? {
      key,
      watched: format.open(key, memo),
      activity: 0,
      eventCount: 0,
      readAt: 0,
      writes: 0,
    };
    known.set(key, queue);
    return queue;
  }

  private async countClients(family: Family, node: RedisNode): Promise<void> {
    const before = new Map([...family.known.values()].map((queue) => [queue, queue.watched.clients()]));
    const revealed = await family.format.countClients(node, family.known, false);
    const changed = [...before].flatMap(([queue, clients]) => (queue.watched.clients() === clients ? [] : queue));
    for (const chunk of chunksOf([...changed, ...revealed.map((key) => this.adopt(family, key))], QUEUES_PER_READ))
      await this.read(family, chunk).catch(logFailure);
  }
}

/** A job's id may have colons, so a name can seem to belong to more than one queue. */
function ownersIn({ format, known }: Family, name: Bytes): KnownQueue[] {
  const owners: KnownQueue[] = [];
  if (known.size) {
    for (const key of format.ownersOf(name)) {
      const queue = known.get(key);
      if (queue) owners.push(queue);
    }
  }
  return owners;
}

function noteWrite({ written }: Family, queue: KnownQueue): void {
  queue.writes += 1;
  written.add(queue);
}
