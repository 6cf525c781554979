import type { ZooKeeperKind } from '@/lib/lock-kinds';
import type { ZooKeeperTree } from '../../tree';
import type { TreeNode } from '../../tree-node';

/** One client's place in a lock: an ephemeral node. */
export interface Contender {
  node: TreeNode;
  session: string;
  sequence?: number;
  mode?: 'read' | 'write';
  /** Its place in a semaphore's queue, if it has not left that. It would go on blocking the others from there. */
  queueNode?: TreeNode;
}

/** Who has one lock, and who is in line for it. */
export interface Standing {
  holders: Contender[];
  waiters: Contender[];
  /** The name of a child that is no contender, but that the library takes to be first in line. */
  blocker?: string;
  /** Until this time it may yet turn out to be a client's first step, of this recipe or of another. */
  doubtfulUntil?: number;
}

export interface Surroundings {
  tree: Pick<ZooKeeperTree, 'get' | 'isBehind'>;
  /** Whether this node held the lock at the last look. */
  held(node: TreeNode): boolean;
}

/** One library's way of making a lock out of nodes. */
export interface Recipe {
  kind: ZooKeeperKind;
  /** Its holders watch their nodes for Curator's request to let go, if the application has asked for that. */
  revocable?: boolean;
  /** A waiter gets in when any one holder leaves. */
  counting?: boolean;
  /** Undefined where nobody uses this recipe on the path. */
  standing(lock: TreeNode, around: Surroundings): Standing | undefined;
}

/** How long a client may take between two steps of making its nodes. */
export const BETWEEN_STEPS_MS = 1000;

/** In order of arrival. The pattern's group `sequence` is the node's number, if it has one. */
export function contendersIn(parent: TreeNode | undefined, pattern: RegExp): Contender[] {
  const contenders: Contender[] = [];
  for (const node of parent?.children.values() ?? []) {
    const session = node.stat.owner;
    const match = session && pattern.exec(node.name);
    if (!match) continue;
    const { sequence, read, write } = match.groups ?? {};
    const mode = read ? 'read' : write ? 'write' : undefined;
    contenders.push({ node, session, sequence: sequence ? Number(sequence) : undefined, mode });
  }
  return contenders.sort((a, b) => Number(a.node.stat.czxid - b.node.stat.czxid));
}

/** The first in line holds, and readers hold together as far as the first writer. */
export function firstComeFirstServed(line: Contender[]): Standing {
  const firstWriter = line.findIndex(({ mode }) => mode !== 'read');
  const count = firstWriter < 0 ? line.length : Math.max(firstWriter, 1);
  return { holders: line.slice(0, count), waiters: line.slice(count) };
}

/** A semaphore with no lease out. The first in its queue takes one at once, and if it does not, it blocks all the rest. */
export function leaseless(leases: TreeNode, queue: Contender[], { tree, held }: Surroundings): Standing | undefined {
  const [first, ...rest] = queue;
  if (!first) return undefined;
  const lastStepAt = tree.isBehind(leases.path) ? Date.now() : Math.max(leases.listedAt, first.node.seenAt);
  const doubtfulUntil = lastStepAt + BETWEEN_STEPS_MS;
  return held(first.node) || doubtfulUntil <= Date.now()
    ? { holders: [first], waiters: rest }
    : { holders: [], waiters: queue, doubtfulUntil };
}
