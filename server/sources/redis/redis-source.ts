import type { Concern } from '@/lib/schemas/concerns';
import type { RedisStatus } from '@/lib/schemas/redis-source';
import { type Bytes, readable } from '@/server/bytes';
import { logFailure, repeat } from '@/server/repeat';
import type { Source, SourceSettings } from '../source';
import { commonStatus } from '../status';
import type { RedisAddress } from './address';
import { ChangeFeed, FEED_MODES } from './change-feed';
import { LockWatcher } from './locks/lock-watcher';
import type { RedisNode } from './node';
import { BullFormat } from './queues/bull/format';
import { BullmqFormat } from './queues/bullmq/format';
import { QueueWatcher } from './queues/queue-watcher';
import { RedissonFormat } from './queues/redisson/format';
import { Scanner } from './scanner';
import { readServerFacts, type ServerFacts, serverConcerns, totalUsage } from './server-facts';
import { Topology } from './topology';

export interface RedisSourceSettings extends SourceSettings {
  address: RedisAddress;
}

interface WatchedNode {
  node: RedisNode;
  feed: ChangeFeed;
  scanner: Scanner;
  facts?: ServerFacts;
}

const FACTS_EVERY_MS = 30_000;

export class RedisSource implements Source {
  readonly id: string;
  readonly readOnly: boolean;
  readonly locks: LockWatcher;
  readonly queues: QueueWatcher;
  private readonly topology: Topology;
  private readonly watched = new Map<RedisNode, WatchedNode>();

  constructor(
    private readonly settings: RedisSourceSettings,
    idSecret: string,
  ) {
    this.id = settings.id;
    this.readOnly = settings.readOnly;
    this.topology = new Topology(settings.address);
    const feedOf = (node: RedisNode): ChangeFeed | undefined => this.watched.get(node)?.feed;
    this.queues = new QueueWatcher(this.topology, feedOf, [
      new BullmqFormat(this.topology),
      new BullFormat(this.topology),
      new RedissonFormat(this.topology, idSecret),
    ]);
    this.locks = new LockWatcher({
      topology: this.topology,
      feedOf,
      belongsToQueue: (name) => this.queues.owns(name),
      rescan: () => {
        for (const { scanner } of this.watched.values()) scanner.hurry();
      },
    });
  }

  start(signal: AbortSignal, onStatusChange: () => void): void {
    this.topology.on('change', onStatusChange).on('node', (node) => this.watch(node, onStatusChange));
    // Keys that arrived with a slot were announced while it still belonged to another master, or not at all.
    this.topology.on('gained', (node) => this.watched.get(node)?.feed.emit('gap'));
    this.topology.start(signal);
  }

  isDown(key?: Bytes): boolean {
    return key === undefined ? this.topology.problem !== null : !this.topology.reaches(key);
  }

  status(): RedisStatus {
    const { problem, kind, masters } = this.topology;
    const watched = [...this.watched.values()];
    const progress = watched.reduce((sum, { scanner }) => sum + scanner.progress / watched.length, 0);
    const discovered = watched.every(({ scanner }) => scanner.progress === 1);
    const connected = masters.length > 0 && masters.every((node) => node.up);
    const lastHeard = masters.filter((node) => !node.up).flatMap((node) => node.heardAt ?? []);
    const concerns: Concern[] = watched.flatMap(({ node, facts }) => serverConcerns(node, facts));
    return {
      ...commonStatus(this.settings, {
        problem,
        connected,
        discovered,
        silentSince: lastHeard.length ? Math.min(...lastHeard) : null,
        concerns: concerns.filter(({ code }, index) => concerns.findIndex((other) => other.code === code) === index),
      }),
      kind: 'redis',
      version: watched[0]?.facts?.version ?? null,
      usage: totalUsage(watched.map(({ facts }) => facts)),
      topology: kind,
      nodes: masters.map((node) => ({ address: node.label, up: node.up })),
      feed: this.narrowestFeed(),
      missingRights: [
        ...new Set(
          watched.flatMap(({ node, feed }) =>
            [...(node.up ? node.abilities.missing : []), feed.missingRight ?? []].flat(),
          ),
        ),
      ],
      scanProgress: connected && !discovered ? progress : null,
    };
  }

  private watch(node: RedisNode, onStatusChange: () => void): void {
    const listeners = [this.locks, this.queues];
    const feed = new ChangeFeed(node, listeners);
    const entry: WatchedNode = { node, feed, scanner: new Scanner(node, feed, listeners, onStatusChange) };
    this.watched.set(node, entry);
    node.signal.addEventListener('abort', () => this.watched.delete(node));

    feed.on('change', onStatusChange);
    const readFacts = async (): Promise<void> => {
      entry.facts = await readServerFacts(node);
      onStatusChange();
    };
    node.on('up', () => void readFacts().catch(logFailure));
    void repeat(FACTS_EVERY_MS, node.signal, readFacts);
    this.locks.watch(node);
    this.queues.watch(node);
  }

  private narrowestFeed(): RedisStatus['feed'] {
    const feeds = [...this.watched.values()].map(({ feed }) => feed);
    const [feed] = feeds.sort((a, b) => FEED_MODES.indexOf(b.mode) - FEED_MODES.indexOf(a.mode));
    return {
      mode: feed?.mode ?? 'polling',
      reason: feed?.missingRight ? 'forbidden' : feed?.narrowed ? 'too-busy' : null,
      prefixes: feed?.prefixes.map(readable) ?? [],
    };
  }
}
