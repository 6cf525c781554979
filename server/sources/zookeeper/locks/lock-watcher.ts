import { isNodePath, nameOf, parentPath } from '@/lib/node-paths';
import type { Concern } from '@/lib/schemas/concerns';
import { isRefusal } from '@/server/refusal';
import { logFailure, repeat } from '@/server/repeat';
import type { LockObservation, LockObserver, LockReading, LockSource, SourceRules } from '../../lock-source';
import type { ClientAddresses } from '../client-addresses';
import type { ZooKeeperSession } from '../session';
import type { ZooKeeperTree } from '../tree';
import type { TreeNode } from '../tree-node';
import { DeadlockWatch } from './deadlock-watch';
import { lockKey, lockName, pathOfKey } from './lock-key';
import { type ConditionalWrite, writeIfSame } from './node-actions';
import { type QueuedLock, queuedReading } from './queued-reading';
import { annexesOf, locksAround, mayContend, RECIPES } from './recipes';
import { KAZOO_QUEUE_SUFFIX } from './recipes/kazoo';
import { ShedLockNodes } from './shedlock-nodes';

/** What was last reported of one path. */
interface Reported {
  keys: string[];
  queued: QueuedLock[];
}

/** At worst: the rest between two reads of the widest parent, the reads below it, and a doubtful lock's wait. */
const READ_DELAY_MS = 2000;
const DEADLOCKS_EVERY_MS = 1000;

/** Turns the copy of the tree into readings of locks. It asks the server nothing of its own, except to act. */
export class LockWatcher implements LockSource {
  private observer: LockObserver | undefined;
  private readonly rules: SourceRules = { all: [], match: (name) => this.observer?.rules.match(name) };
  private readonly addressOf = (session: string): string | undefined => this.addresses.of(session);
  private readonly shedLock = new ShedLockNodes(this.rules);
  private readonly deadlocks = new DeadlockWatch(this.rules, this.addressOf);
  private readonly reported = new Map<string, Reported>();
  /** Paths to look at, and whether a watch told of the change. */
  private due = new Map<string, boolean>();
  private readonly doubtful = new Set<string>();

  constructor(
    private readonly session: ZooKeeperSession,
    private readonly tree: ZooKeeperTree,
    private readonly addresses: ClientAddresses,
  ) {}

  connect(observer: LockObserver): void {
    this.observer = observer;
  }

  start(signal: AbortSignal): void {
    this.tree.subscribe({
      wantsData: (path, stat) => (stat.owner ? mayContend(nameOf(path)) : this.shedLock.wantsData(path, stat)),
      changed: (path, live) => {
        const around = mayContend(nameOf(path)) ? [path, ...locksAround(parentPath(path))] : locksAround(path);
        this.lookAt(around, live && this.tree.settled);
      },
    });
    this.session.on('up', () => {
      this.observer?.interrupted();
      this.lookAt(this.reported.keys());
    });
    this.tree.on('settled', () => {
      this.flush();
      const lost = [...(this.observer?.remembered() ?? [])];
      this.observer?.observe(lost.map((key) => this.observation(key, null, false)));
    });
    this.addresses.on('learned', (sessions) => {
      const involves = ({ standing: { holders, waiters } }: QueuedLock): boolean =>
        [...holders, ...waiters].some(({ session }) => sessions.has(session));
      this.lookAt([...this.reported].flatMap(([path, { queued }]) => (queued.some(involves) ? path : [])));
    });
    void repeat(DEADLOCKS_EVERY_MS, signal, () => this.session.up && this.lookAt(this.deadlocks.review()));
  }

  rulesChanged(): void {
    const nodes = [...this.tree.all()];
    this.lookAt(nodes.map(({ path }) => path));
    for (const { path, stat, data } of nodes) {
      if (!data && this.shedLock.wantsData(path, stat)) this.tree.refresh(path, false).catch(logFailure);
    }
  }

  async reread(keys: readonly string[]): Promise<void> {
    const paths = [...new Set(keys.map(pathOfKey))].filter(isNodePath);
    // Every watch that has fired is heard before this answer, so what is not behind by then needs no read.
    await this.session.stat('/').catch((error) => {
      if (!isRefusal(error, 'missing-right')) throw error;
    });
    await Promise.all(
      paths.map(async (path) => {
        if (!this.tree.get(path) || this.tree.isBehind(path)) await this.tree.refresh(path);
        await Promise.all(annexesOf(path).map((annex) => this.tree.isBehind(annex) && this.tree.refresh(annex)));
      }),
    );
    this.observer?.observe(paths.flatMap((path) => this.observationsOf(path, this.due.get(path) ?? false)));
  }

  blindMs(name: string): number {
    if (!this.session.up || !this.tree.settled || !this.tree.covers(name) || this.isIgnored(name))
      return Number.POSITIVE_INFINITY;
    // A ShedLock node counts its writes, so even the shortest hold leaves a trace.
    return this.shedLock.has(name) ? 0 : READ_DELAY_MS;
  }

  private lookAt(paths: Iterable<string>, live = false): void {
    for (const path of paths) {
      if (!this.due.size) setImmediate(() => this.flush());
      this.due.set(path, live || (this.due.get(path) ?? false));
    }
  }

  private flush(): void {
    const due = this.due;
    this.due = new Map();
    try {
      const observations = [...due].flatMap(([path, live]) =>
        live || this.isCurrent(path) ? this.observationsOf(path, live) : [],
      );
      if (observations.length) this.observer?.observe(observations);
    } catch (error) {
      logFailure(error);
    }
  }

  /** Whatever is behind will be heard of again once it has been read. */
  private isCurrent(path: string): boolean {
    return this.session.up && ![path, ...annexesOf(path)].some((part) => this.tree.isBehind(part));
  }

  private observationsOf(path: string, live: boolean): LockObservation[] {
    const before = this.reported.get(path);
    const node = this.isIgnored(path) ? undefined : this.tree.get(path);
    const isSure = (key: string, doubtfulUntil = 0): boolean =>
      !this.lookAgainAt(path, doubtfulUntil) || (before?.keys.includes(key) ?? false);

    const queued = this.queuedLocksAt(node, before).filter(({ recipe, standing }) =>
      isSure(lockKey(path, recipe.kind), standing.doubtfulUntil),
    );
    const mixed: Concern[] = queued.length > 1 ? [{ code: 'mixed-recipes', count: queued.length }] : [];
    const observations = queued.map((lock) => {
      const key = lockKey(path, lock.recipe.kind);
      this.deadlocks.note(key, lock);
      const { tree, addressOf } = this;
      const concerns = [...mixed, ...this.deadlocks.concernsOf(key)];
      return this.observation(
        key,
        queuedReading(lock, { tree, addressOf, write: this.writerFor(key), concerns, live }),
        live,
      );
    });

    const shedKey = lockKey(path, 'shedlock-zookeeper');
    const sight = this.shedLock.look(path, node, live, this.writerFor(shedKey));
    if (sight?.passed) this.observer?.passed(sight.passed);
    if (sight?.reading && isSure(shedKey, sight.doubtfulUntil))
      observations.push(this.observation(shedKey, sight.reading, live && sight.written));

    const keys = observations.map(({ key }) => key);
    if (keys.length) this.reported.set(path, { keys, queued });
    else this.reported.delete(path);
    const ended = before?.keys.filter((key) => !keys.includes(key) || (key === shedKey && sight?.replaced)) ?? [];
    for (const key of ended) this.deadlocks.note(key, undefined);
    return [...ended.map((key) => this.observation(key, null, live)), ...observations];
  }

  private queuedLocksAt(node: TreeNode | undefined, before: Reported | undefined): QueuedLock[] {
    if (!node || !(node.children.size || this.tree.get(node.path + KAZOO_QUEUE_SUFFIX))) return [];
    const held = (child: TreeNode): boolean =>
      before?.queued.some(({ standing }) => standing.holders.some((holder) => holder.node === child)) ?? false;
    return RECIPES.flatMap((recipe) => {
      const standing = recipe.standing(node, { tree: this.tree, held });
      return standing ? { path: node.path, recipe, standing } : [];
    });
  }

  private observation(key: string, reading: LockReading | null, written: boolean): LockObservation {
    return { key, reading, dismissed: !reading && this.isOutOfSight(key), at: Date.now(), written, followed: true };
  }

  /** A lock that is no longer looked at has not been released. */
  private isOutOfSight(key: string): boolean {
    const path = pathOfKey(key);
    if (key === lockKey(path, 'shedlock-zookeeper') && !this.shedLock.claims(path)) return true;
    return this.isIgnored(path) || !this.tree.covers(path);
  }

  private isIgnored(path: string): boolean {
    return this.rules.match(lockName(path))?.ignore ?? false;
  }

  /** False if that time has come. */
  private lookAgainAt(path: string, time: number): boolean {
    if (time <= Date.now()) return false;
    if (this.doubtful.has(path)) return true;
    this.doubtful.add(path);
    setTimeout(() => {
      this.doubtful.delete(path);
      this.lookAt([path]);
    }, time - Date.now()).unref();
    return true;
  }

  private writerFor(key: string): ConditionalWrite {
    return async (nodes, stepFor) => {
      if (await writeIfSame(this.session, nodes, stepFor)) return 'released';
      await this.reread([key]);
      return this.reported.get(pathOfKey(key))?.keys.includes(key) ? 'changed' : 'gone';
    };
  }
}
