import type { Bytes } from '@/server/bytes';
import { logFailure, pause } from '@/server/repeat';
import type { ChangeFeed } from './change-feed';
import type { KeyListener, ScanPass } from './key-listener';
import type { RedisNode } from './node';
import { Pacer, SHARE } from './pacer';
import { itemsOf, numberOf, type Reply } from './replies';

const PASSES = ['stems', 'hashes', 'everything'] as const;
const FLAT_OUT_MS = 2000;
const NAMES_AT_ONCE = 1000;
const LONGEST_WAIT_MS = 50;
const MOST_POSTPONED = 200;
const POLL_EVERY_MS = 25;
const REST_AFTER_FAILURE_MS = 250;
/** While every write is reported, a scan is only a safety net. */
const SAFETY_NET_MS = 600_000;

/** Walks one server's keyspace: the keys already known, then the likeliest names, then every hash, then every name. */
export class Scanner {
  /** Of the first discovery, from 0 to 1. */
  progress = 0;
  private caughtUp = false;
  private finishedAt = 0;
  private followedThroughout = false;
  private resyncing: Promise<unknown> | undefined;
  private readonly settled: Pacer;

  constructor(
    private readonly node: RedisNode,
    private readonly feed: ChangeFeed,
    private readonly listeners: readonly KeyListener[],
    private readonly onProgress: () => void,
  ) {
    this.settled = new Pacer(node, SHARE.scans);
    feed.on('switch', () => this.resync());
    feed.on('gap', () => {
      this.resync();
      this.hurry();
    });
    node.whileUp(POLL_EVERY_MS, () => this.scanIfDue());
  }

  /** Scans again soon and briskly, because something was missed or is newly wanted. */
  hurry(): void {
    this.caughtUp = false;
  }

  private resync(): void {
    this.resyncing = Promise.all(this.listeners.map((listener) => listener.resync(this.node).catch(logFailure)));
  }

  private async scanIfDue(): Promise<void> {
    // What is already known matters more, and takes far less time to read.
    await this.resyncing;
    if (!this.feed.started) return;
    if (!this.feed.followsEverything) this.followedThroughout = false;
    if (this.caughtUp && this.followedThroughout && Date.now() - this.finishedAt < SAFETY_NET_MS) return;

    const pacer = this.caughtUp
      ? this.settled
      : new Pacer(this.node, SHARE.catchingUp, this.progress ? 0 : FLAT_OUT_MS);
    const followedSince = this.feed.followsEverything && this.feed.generation;
    this.caughtUp = true;
    try {
      for (const kind of PASSES) if (!(await this.pass(kind, pacer))) return;
    } catch (error) {
      if (pacer !== this.settled) this.caughtUp = false;
      await pause(REST_AFTER_FAILURE_MS, this.node.signal);
      throw error;
    }
    this.followedThroughout = followedSince === this.feed.generation;
    this.finishedAt = Date.now();
    this.advance(1);
  }

  /** Returns false when it gave way to a brisker scan. */
  private async pass(kind: ScanPass['kind'], pacer: Pacer): Promise<boolean> {
    const { node } = this;
    const postponed: (() => Promise<void>)[] = [];
    const pass: ScanPass = {
      kind,
      paced: (read) => pacer.run(read),
      later: async (work) => (postponed.length < MOST_POSTPONED ? void postponed.push(work) : work()),
    };
    const count = kind === 'everything' ? 600 : 1000;
    const filter = { stems: ['MATCH', this.stemGlob()], hashes: ['TYPE', 'hash'], everything: [] }[kind];
    const size = this.progress < 1 ? numberOf(await node.tolerate(['DBSIZE'])) : null;

    let cursor = '0';
    let walked = 0;
    let passedOnAt = Date.now();
    const names: Bytes[] = [];
    let reading: Promise<void> | undefined;
    do {
      if (pacer === this.settled && !this.caughtUp) return false;
      const [next, found] = itemsOf<Reply>(await pacer.run(() => node.call('SCAN', cursor, 'COUNT', count, ...filter)));
      names.push(...itemsOf(found));
      cursor = String(next);
      // A page may have only a few matches, which are not worth a round trip of their own.
      if (cursor === '0' || names.length >= NAMES_AT_ONCE || Date.now() - passedOnAt >= LONGEST_WAIT_MS) {
        // The walk goes on while one batch is read, and that batch's failure is met here.
        await reading;
        reading = this.passOn(names.splice(0), pass);
        reading.catch(() => undefined);
        passedOnAt = Date.now();
      }
      walked += count;
      if (size) this.advance((PASSES.indexOf(kind) + Math.min(walked / size, 0.99)) / PASSES.length);
    } while (cursor !== '0');
    await reading;
    for (const work of postponed) await work();
    return true;
  }

  private async passOn(names: Bytes[], pass: ScanPass): Promise<void> {
    if (names.length) for (const listener of this.listeners) await listener.scanned(names, pass, this.node);
  }

  /** SCAN takes one pattern, so this one admits any stem's letter in each place. */
  private stemGlob(): string {
    const stems = this.listeners.flatMap((listener) => listener.stems).flatMap((stem) => [stem, stem.toUpperCase()]);
    return `*${[0, 1, 2, 3].map((place) => `[${[...new Set(stems.map((stem) => stem[place]))].join('')}]`).join('')}*`;
  }

  private advance(progress: number): void {
    if (Math.floor(progress * 50) <= Math.floor(this.progress * 50)) return;
    this.progress = progress;
    this.onProgress();
  }
}
