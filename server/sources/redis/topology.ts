import { EventEmitter, setMaxListeners } from 'node:events';
import type { Bytes } from '@/server/bytes';
import { groupBy } from '@/server/group-by';
import { messageOf } from '@/server/refusal';
import { repeat } from '@/server/repeat';
import { type Endpoint, endpointLabel } from '../endpoint';
import { sourceDown } from '../problems';
import type { RedisAddress } from './address';
import { connectionOptions } from './connection';
import { SLOT_COUNT, slotOf } from './hash-slot';
import type { Layout, LayoutFinder } from './layout';
import { RedisNode } from './node';
import type { Command, Reply } from './replies';
import { SeedFinder } from './seed-finder';
import { SentinelFinder } from './sentinel-finder';

const LOOK_EVERY_MS = 500;

/** The masters behind one address, and which of them holds a key. `gained`: a master took over slots from another. */
export class Topology extends EventEmitter<{ node: [RedisNode]; gained: [RedisNode]; change: [] }> {
  kind: Layout['kind'];
  masters: RedisNode[] = [];
  private owners: (RedisNode | undefined)[] = [];
  private adopted = '';
  private finderProblem: string | null = null;
  private readonly stoppers = new Map<RedisNode, AbortController>();

  constructor(private readonly address: RedisAddress) {
    super();
    this.kind = address.sentinel ? 'sentinel' : 'standalone';
  }

  get db(): number {
    return this.address.db;
  }

  start(signal: AbortSignal): void {
    const { address } = this;
    const finder = address.sentinel
      ? new SentinelFinder(address, address.sentinel, signal)
      : new SeedFinder(address, signal);
    signal.addEventListener('abort', () => {
      for (const stopper of this.stoppers.values()) stopper.abort();
    });
    void repeat(LOOK_EVERY_MS, signal, () => this.look(finder, signal));
  }

  /** Why the source as a whole is not fully readable, or null. */
  get problem(): string | null {
    if (!this.masters.length) return this.finderProblem;
    const troubled = this.masters.filter((node) => node.problem);
    if (!troubled.length) return null;
    if (this.kind === 'standalone') return troubled[0]?.problem ?? null;
    const problems = troubled.map(({ label, problem }) => `Master ${label}: ${problem}`);
    if (this.kind === 'sentinel' && this.finderProblem) problems.push(this.finderProblem);
    return problems.join(' ');
  }

  /** Whether the master that holds this key can be read now. */
  reaches(key: Bytes): boolean {
    return this.ownerOf(key)?.up ?? false;
  }

  nodeFor(key: Bytes): RedisNode {
    // Any master will say that nobody serves a slot, and that way one such key does not fail a whole batch.
    const node = this.ownerOf(key) ?? this.masters[0];
    if (!node) throw sourceDown(this.finderProblem);
    return node;
  }

  groupByNode<Item>(items: readonly Item[], keyOf: (item: Item) => Bytes): Map<RedisNode, Item[]> {
    return groupBy(items, (item) => this.nodeFor(keyOf(item)));
  }

  /** Runs read commands, each on the master that holds its first argument. */
  async batch(commands: readonly Command[]): Promise<Reply[]> {
    const replies: Reply[] = new Array(commands.length);
    const groups = this.groupByNode([...commands.entries()], ([, command]) => String(command[1]));
    await Promise.all(
      [...groups].map(async ([node, entries]) => {
        const answers = await node.batch(entries.map(([, command]) => command));
        for (const [place, [index]] of entries.entries()) replies[index] = answers[place] ?? null;
      }),
    );
    return replies;
  }

  private ownerOf(key: Bytes): RedisNode | undefined {
    return this.owners[this.kind === 'cluster' ? slotOf(key) : 0];
  }

  private async look(finder: LayoutFinder, signal: AbortSignal): Promise<void> {
    if (this.kind === 'standalone' && this.masters.length) return;
    const before = this.finderProblem;
    this.finderProblem = await finder.find(this.masters).then((layout) => {
      if (!signal.aborted) this.adopt(layout);
      return null;
    }, messageOf);
    if (this.finderProblem !== before && !signal.aborted) this.emit('change');
  }

  private adopt({ kind, ranges }: Layout): void {
    const description = JSON.stringify(ranges);
    if (description === this.adopted) return;
    const { masters: before, owners: ownersBefore } = this;
    this.adopted = description;
    this.kind = kind;
    this.masters = [];
    this.owners = new Array(SLOT_COUNT);

    const gainers = new Set<RedisNode>();
    for (const { first, last, master } of ranges) {
      const label = endpointLabel(master);
      const node = [...before, ...this.masters].find((known) => known.label === label) ?? this.connect(master);
      if (!this.masters.includes(node)) this.masters.push(node);
      this.owners.fill(node, first, last + 1);
      for (let slot = first; slot <= last; slot += 1) if (ownersBefore[slot] !== node) gainers.add(node);
    }
    for (const node of before.filter((known) => !this.masters.includes(known))) {
      this.stoppers.get(node)?.abort();
      this.stoppers.delete(node);
    }
    for (const node of gainers) this.emit(before.includes(node) ? 'gained' : 'node', node);
    this.emit('change');
  }

  private connect(endpoint: Endpoint): RedisNode {
    const stopper = new AbortController();
    setMaxListeners(0, stopper.signal);
    const options = { ...connectionOptions(this.address, endpoint), db: this.db };
    const peerAt = (host: string, port: number): RedisNode | undefined =>
      this.masters.find((peer) => peer.endpoint.host === host && peer.endpoint.port === port);
    const node = new RedisNode(endpoint, options, stopper.signal, this.kind === 'cluster' ? peerAt : undefined);
    node.on('up', () => this.emit('change')).on('down', () => this.emit('change'));
    this.stoppers.set(node, stopper);
    return node;
  }
}
