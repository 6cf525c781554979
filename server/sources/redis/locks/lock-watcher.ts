import { type Bytes, bytesOf } from '@/server/bytes';
import { chunksOf } from '@/server/chunks';
import { logFailure } from '@/server/repeat';
import type { LockObserver, LockSource } from '../../lock-source';
import { sourceDown } from '../../problems';
import type { FeedOf } from '../change-feed';
import type { KeyListener, ScanPass } from '../key-listener';
import type { RedisNode } from '../node';
import { Pacer, SHARE } from '../pacer';
import type { Topology } from '../topology';
import { PatternSampler } from './candidates';
import { KEYS_PER_READ, LockReader } from './lock-reader';
import { NameTriage } from './name-triage';

const POLL_EVERY_MS = 250;
const WAITERS_EVERY_MS = 500;
/** Writes to keys that do not look like locks are read in batches this far apart. */
const UNFAMILIAR_EVERY_MS = 100;
/** A hold that is over before the read that its write sets off is not seen. */
const READ_DELAY_MS = 50;
const RESYNC_FLAT_OUT_MS = 1000;
const MAX_NAME_BYTES = 4096;
const STEMS = ['lock', 'mute'];
const HAS_STEM = new RegExp(STEMS.join('|'), 'i');
const STEM_AT_AN_END = /^\W*(lock|mutex)|(lock|mutex)\W*$/i;

interface Surroundings {
  topology: Topology;
  feedOf: FeedOf;
  belongsToQueue(name: Bytes): boolean;
  rescan(): void;
}

/** Decides which keys to read, and when: after a scan finds them, after a write, and in turn where no write is heard. */
export class LockWatcher implements LockSource, KeyListener {
  readonly stems = STEMS;
  private readonly triage = new NameTriage();
  private readonly reader: LockReader;
  private readonly samplers = new WeakMap<ScanPass, PatternSampler>();
  /** The epoch of each server in which the observer was last told that it may have missed something. */
  private readonly resyncedIn = new WeakMap<RedisNode, number>();
  private readonly urgent = new Set<Bytes>();
  private readonly unfamiliar = new Set<Bytes>();

  constructor(private readonly around: Surroundings) {
    this.reader = new LockReader(around.topology, around.feedOf, this.triage);
  }

  connect(observer: LockObserver): void {
    this.reader.observer = observer;
    this.triage.rules = observer.rules;
  }

  watch(node: RedisNode): void {
    const polling = new Pacer(node, SHARE.rereads);
    const counting = new Pacer(node, SHARE.extras);
    node.whileUp(POLL_EVERY_MS, async () => {
      const { known, polled } = this.reader;
      const unfollowed = this.around.feedOf(node)?.followsEverything ? [] : this.unfollowed(node, [...known.keys()]);
      await this.readInTurn(node, [...new Set([...unfollowed, ...this.heldBy(node, [...polled])])], polling);
    });
    node.whileUp(POLL_EVERY_MS, () => this.readInTurn(node, this.unfollowed(node, this.triage.pinned())));
    node.whileUp(WAITERS_EVERY_MS, async () => {
      const channels = await counting.run(() => this.reader.waiters.refresh(node));
      await this.reread(channels.flatMap((channel) => this.triage.ownersOf(channel)));
    });
  }

  async reread(names: readonly Bytes[]): Promise<void> {
    const groups = this.around.topology.groupByNode(names, (name) => name);
    await Promise.all([...groups].map(([node, own]) => this.readInTurn(node, own)));
  }

  blindMs(name: string): number {
    const key = bytesOf(name);
    const followed = this.around.topology.masters.every((node) => this.around.feedOf(node)?.follows(key));
    return followed ? READ_DELAY_MS : 4 * POLL_EVERY_MS;
  }

  rulesChanged(): void {
    const affected = [...this.reader.known].filter(
      ([name, lock]) => this.triage.ruleFor(name) || lock.evidence.includes('rule'),
    );
    this.reread([...affected.map(([name]) => name), ...this.triage.pinned()]).catch(logFailure);
    this.around.rescan();
  }

  prefixes(): Bytes[] {
    return this.triage.prefixes();
  }

  async scanned(names: Bytes[], pass: ScanPass): Promise<void> {
    if (pass.kind !== 'stems') return this.readScanned(names, pass);
    // Look-alikes can outnumber the locks many times, and must not use up the time that a scan may run flat out.
    const [likely, others]: [Bytes[], Bytes[]] = [[], []];
    for (const name of names) (STEM_AT_AN_END.test(name) ? likely : others).push(name);
    await this.readScanned(likely, pass);
    await pass.later(() => this.readScanned(others, pass));
  }

  private async readScanned(names: Bytes[], pass: ScanPass): Promise<void> {
    const sampler = this.samplers.get(pass) ?? new PatternSampler();
    this.samplers.set(pass, sampler);
    const wanted: Bytes[] = [];
    for (const name of names) {
      if (name.length > MAX_NAME_BYTES || this.reader.known.has(name)) continue;
      if (pass.kind === 'hashes') {
        if (!this.around.belongsToQueue(name)) wanted.push(name);
        continue;
      }
      // The scan for stems has just read these.
      if (pass.kind === 'everything' && HAS_STEM.test(name)) continue;
      wanted.push(...this.triage.ownersOf(name));
      if (this.triage.soundsLikeLock(name)) wanted.push(name);
      else if (
        (pass.kind === 'everything' || HAS_STEM.test(name)) &&
        !this.around.belongsToQueue(name) &&
        sampler.takes(name)
      )
        wanted.push(name);
    }
    for (const chunk of chunksOf(wanted, KEYS_PER_READ)) await pass.paced(() => this.reread(chunk));
  }

  written(name: Bytes): boolean {
    const known = this.reader.known.has(name);
    if (!known && (name.length > MAX_NAME_BYTES || this.around.belongsToQueue(name))) return false;
    const owners = this.triage.ownersOf(name);
    for (const owner of owners) this.readSoon(owner, this.urgent);
    if (owners.length && name.startsWith('redisson_')) return true;

    const lockLike = known || this.triage.soundsLikeLock(name);
    // A lock among other keys needs a prompt read too, but those keys must still count against the feed's budget.
    this.readSoon(name, lockLike || this.triage.isAmongLocks(name) ? this.urgent : this.unfamiliar);
    return lockLike;
  }

  async resync(node: RedisNode): Promise<void> {
    const { observer, known } = this.reader;
    observer?.interrupted();
    this.resyncedIn.set(node, node.epoch);
    const names = new Set([...this.triage.pinned(), ...(observer?.remembered() ?? []), ...known.keys()]);
    const pacer = new Pacer(node, SHARE.catchingUp, RESYNC_FLAT_OUT_MS);
    // Two lanes draw on one list, so that the server reads a chunk while this process classifies another.
    const chunks = chunksOf(this.heldBy(node, [...names]), KEYS_PER_READ);
    await Promise.all([this.readChunks(node, chunks, pacer), this.readChunks(node, chunks, pacer)]);
  }

  private readSoon(name: Bytes, pending: Set<Bytes>): void {
    if (!pending.size) {
      if (pending === this.urgent) setImmediate(() => this.readWritten(pending));
      else setTimeout(() => this.readWritten(pending), UNFAMILIAR_EVERY_MS).unref();
    }
    pending.add(name);
  }

  private readWritten(pending: Set<Bytes>): void {
    const names = [...pending];
    pending.clear();
    try {
      for (const [node, own] of this.around.topology.groupByNode(names, (name) => name)) {
        for (const chunk of chunksOf(own, KEYS_PER_READ)) this.reader.read(node, chunk, true).catch(logFailure);
      }
    } catch (error) {
      logFailure(error);
    }
  }

  private unfollowed(node: RedisNode, names: Bytes[]): Bytes[] {
    const feed = this.around.feedOf(node);
    return this.heldBy(
      node,
      names.filter((name) => !feed?.follows(name)),
    );
  }

  private heldBy(node: RedisNode, names: Bytes[]): Bytes[] {
    return this.around.topology.groupByNode(names, (name) => name).get(node) ?? [];
  }

  private readInTurn(node: RedisNode, names: Bytes[], pacer?: Pacer): Promise<void> {
    return this.readChunks(node, chunksOf(names, KEYS_PER_READ), pacer);
  }

  private async readChunks(node: RedisNode, chunks: Iterable<Bytes[]>, pacer?: Pacer): Promise<void> {
    for (const chunk of chunks) {
      const read = (): Promise<void> => {
        // Read before that, a lock that went during an outage would pass for one that was released just now.
        if (node.up && this.resyncedIn.get(node) !== node.epoch) throw sourceDown();
        return this.reader.read(node, chunk);
      };
      await (pacer ? pacer.run(read) : read());
    }
  }
}
