import { EventEmitter } from 'node:events';
import type { Redis } from 'ioredis';
import type { RedisStatus } from '@/lib/schemas/redis-source';
import type { Bytes } from '@/server/bytes';
import { logFailure, pause, repeat } from '@/server/repeat';
import type { KeyListener } from './key-listener';
import type { RedisNode } from './node';
import { isForbidden, readFailure } from './problems';
import { type Command, isFailure } from './replies';
import { WriteLoad } from './write-load';

export type FeedMode = RedisStatus['feed']['mode'];
export const FEED_MODES: readonly FeedMode[] = ['all-keys', 'prefixes', 'polling'];

/** Reported writes a second, past which the feed narrows: those to keys that nobody recognises, and all. */
const BUDGET = { 'all-keys': { unrelated: 2000, all: 40_000 }, prefixes: { unrelated: 8000, all: 40_000 } };
/** Each prefix costs the server a little on every write. */
const MAX_PREFIXES = 8;
const FIRST_RETRY_MS = 30_000;
const LAST_RETRY_MS = 960_000;
/** A flush of any database is reported, and each gap has everything read again. */
const FLUSH_GAPS_APART_MS = 1000;
const CHANNEL = '__redis__:invalidate';

/**
 * Hears which keys are written, through client tracking, which needs no server configuration. It follows every key
 * while that is cheap, narrows to a few prefixes and then to nothing as writes grow, and later tries wider again.
 * After a `gap` anything may have been missed; after a `switch`, only the last moment's writes.
 */
export class ChangeFeed extends EventEmitter<{ gap: []; switch: []; change: [] }> {
  mode: FeedMode = 'polling';
  prefixes: Bytes[] = [];
  /** The right that the server refused, if that is why it polls. */
  missingRight: string | null = null;
  /** It has had its first try on this connection, so a scan from now on misses nothing that it could have heard. */
  started = false;
  /** Changes whenever what is followed does, and at each flush. */
  generation = 0;

  private readonly subscriber: Redis;
  private readonly load: WriteLoad;
  private subscriberId: number | undefined;
  private affordable: FeedMode = 'all-keys';
  private widenAt = 0;
  private retryMs = FIRST_RETRY_MS;
  private window = { startedAt: 0, unrelated: 0, all: 0 };
  private flushes = 0;
  private tuning: Promise<void> = Promise.resolve();

  constructor(
    private readonly node: RedisNode,
    private readonly features: readonly KeyListener[],
  ) {
    super();
    this.load = new WriteLoad(node);
    this.subscriber = node.openConnection();
    // The node's own connection reports why the server cannot be reached.
    this.subscriber.on('error', () => undefined);
    this.subscriber.on('ready', () => void this.retune());
    this.subscriber.on('close', () => {
      this.subscriberId = undefined;
      this.lose();
    });
    this.subscriber.on('messageBuffer', (_channel, names: unknown) => this.hear(names as Buffer[] | null));
    node.on('down', () => this.lose()).on('up', () => void this.retune());
    void repeat(1000, node.signal, () => this.retune());
  }

  get followsEverything(): boolean {
    return this.mode === 'all-keys';
  }

  get narrowed(): boolean {
    return this.affordable !== 'all-keys';
  }

  follows(name: Bytes): boolean {
    return this.followsEverything || this.prefixes.some((prefix) => name.startsWith(prefix));
  }

  /**
   * Whether every write that ended before this call has now been heard. Redis reports a write before it answers the
   * writer, so the report is ahead of the answer to any later PING.
   */
  async hasHeardEverything(): Promise<boolean> {
    const isWhole = (): boolean => this.followsEverything && !this.narrowed;
    return isWhole() && (await this.subscriber.ping().then(isWhole, () => false));
  }

  private hear(names: Buffer[] | null): void {
    if (!Array.isArray(names)) return void this.hearFlush().catch(logFailure);
    const now = Date.now();
    if (now - this.window.startedAt > 1000) this.window = { startedAt: now, unrelated: 0, all: 0 };
    for (const buffer of names) {
      const name = buffer.toString('latin1');
      if (!this.features.some((listener) => listener.written(name))) this.window.unrelated += 1;
    }
    this.window.all += names.length;

    if (this.mode === 'polling' || this.mode !== this.affordable) return;
    if (this.window.unrelated > BUDGET[this.mode].unrelated || this.window.all > BUDGET[this.mode].all) {
      this.affordable = this.mode === 'all-keys' ? 'prefixes' : 'polling';
      this.retryMs = now - this.widenAt < this.retryMs ? Math.min(2 * this.retryMs, LAST_RETRY_MS) : FIRST_RETRY_MS;
      this.widenAt = now + this.retryMs;
      void this.retune();
    }
  }

  /** The first makes a gap at once, and those that soon follow share one. */
  private async hearFlush(): Promise<void> {
    this.generation += 1;
    this.flushes += 1;
    if (this.flushes > 1) return;
    while (this.flushes) {
      const announced = this.flushes;
      this.emit('gap');
      await pause(FLUSH_GAPS_APART_MS, this.node.signal);
      this.flushes -= announced;
    }
  }

  private lose(): void {
    this.started = false;
    this.missingRight = null;
    this.adopt('polling', []);
  }

  private retune(): Promise<void> {
    this.tuning = this.tuning.then(() => this.tune()).catch((error) => logFailure(readFailure(error)));
    return this.tuning;
  }

  private async tune(): Promise<void> {
    if (!this.node.up) return;
    const { epoch } = this.node;
    const heavy = this.narrowed && (await this.load.isHeavy());
    if (this.narrowed && !heavy && Date.now() > this.widenAt) {
      this.affordable = this.affordable === 'polling' ? 'prefixes' : 'all-keys';
      this.widenAt = Date.now() + (this.affordable === 'all-keys' ? 0 : this.retryMs);
    }
    if (!this.missingRight && this.subscriber.status === 'ready') await this.track(heavy ? 'polling' : this.affordable);
    if (this.started || !this.node.up || epoch !== this.node.epoch) return;
    this.started = true;
    this.emit('gap');
  }

  private async track(mode: FeedMode): Promise<void> {
    const prefixes = mode === 'prefixes' ? this.wantedPrefixes() : [];
    if (mode === this.mode && prefixes.join() === this.prefixes.join()) {
      // A subscriber sends nothing by itself, so it would never learn of a dead link.
      if (this.subscriberId !== undefined) await this.subscriber.ping().catch(() => undefined);
      return;
    }
    const id = this.subscriberId ?? (await this.subscribe());
    if (id === undefined) return;

    const commands: Command[] = [['CLIENT', 'TRACKING', 'OFF']];
    const filters = prefixes.flatMap((prefix) => ['PREFIX', prefix]);
    if (mode !== 'polling') commands.push(['CLIENT', 'TRACKING', 'ON', 'REDIRECT', id, 'BCAST', ...filters]);
    const failure = (await Promise.all(commands.map((command) => this.node.tolerate(command)))).find(isFailure);
    // The subscriber closed meanwhile, so the reports go nowhere.
    if (id !== this.subscriberId) return;
    if (!failure) return this.adopt(mode, prefixes);
    this.adopt('polling', []);
    // After a failover the two connections can briefly be on different servers.
    if (/does not exist/.test(failure.err)) this.subscriber.disconnect(true);
    else this.refuse('CLIENT TRACKING');
  }

  private async subscribe(): Promise<number | undefined> {
    let right = 'CLIENT ID';
    try {
      const id = await this.subscriber.client('ID');
      right = `SUBSCRIBE &${CHANNEL}`;
      await this.subscriber.subscribe(CHANNEL);
      this.subscriberId = id;
      return id;
    } catch (error) {
      if (!isForbidden(error)) throw error;
      this.refuse(right);
      return undefined;
    }
  }

  private refuse(right: string): void {
    this.missingRight = right;
    this.emit('change');
  }

  /** Redis refuses prefixes that overlap, so the shorter of two stands for both. */
  private wantedPrefixes(): Bytes[] {
    let chosen: Bytes[] = [];
    for (const prefix of this.features.flatMap((listener) => listener.prefixes())) {
      if (!prefix || chosen.some((other) => prefix.startsWith(other))) continue;
      chosen = [...chosen.filter((other) => !other.startsWith(prefix)), prefix];
      if (chosen.length === MAX_PREFIXES) break;
    }
    return chosen.sort();
  }

  private adopt(mode: FeedMode, prefixes: Bytes[]): void {
    if (mode === 'polling' && this.mode === 'polling') return;
    this.mode = mode;
    this.prefixes = prefixes;
    this.generation += 1;
    this.window = { startedAt: Date.now(), unrelated: 0, all: 0 };
    this.emit('change');
    // A key written since it was last polled is no longer polled, and will not be reported either.
    if (this.started && mode !== 'polling') this.emit('switch');
  }
}

export type FeedOf = (node: RedisNode) => ChangeFeed | undefined;
