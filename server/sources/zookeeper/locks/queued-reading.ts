import { isIP } from 'node:net';
import { toInstant } from '@/lib/instant';
import { parentPath } from '@/lib/node-paths';
import type { Concern } from '@/lib/schemas/concerns';
import type { HolderReading, LockReading } from '../../lock-source';
import type { ZooKeeperTree } from '../tree';
import type { TreeNode } from '../tree-node';
import { lockName } from './lock-key';
import type { ConditionalWrite, SeenNode } from './node-actions';
import type { Contender, Recipe, Standing } from './recipes/recipe';

export interface QueuedLock {
  path: string;
  recipe: Recipe;
  standing: Standing;
}

export interface ReadingContext {
  tree: ZooKeeperTree;
  addressOf(session: string): string | undefined;
  write: ConditionalWrite;
  /** Those that only a look at other locks shows. */
  concerns: Concern[];
  /** The change was seen as it happened, which dates it better than the server's clock does. */
  live: boolean;
}

const REVOKE = Buffer.from('__REVOKE__');
const WAITERS_SHOWN = 200;
const LAST_SEQUENCE = 2 ** 31 - 1;
const WORRYING_SEQUENCE = 2_000_000_000;
/** `isIP` alone would pass any text after a `%`. */
const ADDRESS = /^[\da-f:.]+$/i;

export function contenderId({ session, node }: Contender): string {
  return `${session}:${node.stat.czxid}`;
}

export function queuedReading({ path, recipe, standing }: QueuedLock, context: ReadingContext): LockReading {
  const { tree, addressOf, write, live } = context;
  const holders = standing.holders.map((holder): HolderReading => {
    const { node, session, mode } = holder;
    return {
      id: contenderId(holder),
      host: hostOf(holder, addressOf),
      mode,
      session,
      node: lockName(node.path),
      // A revocable lock stores nothing, where any other stores its address.
      revocable: recipe.revocable && (node.data?.length === 0 || node.data?.equals(REVOKE)),
      since: !live && neverWaited(holder, tree) ? node.stat.ctime : undefined,
    };
  });
  // The copy's nodes change in place, and an action must reach only what this reading showed.
  const seen = standing.holders.flatMap((holder) =>
    [holder.node, holder.queueNode].flatMap((node) => (node ? { id: contenderId(holder), ...seenNode(node) } : [])),
  );
  const chosen = (holderId?: string): SeenNode[] => seen.filter(({ id }) => (holderId ?? id) === id);
  const shared = recipe.counting || holders[0]?.mode === 'read';

  return {
    name: lockName(path),
    kind: recipe.kind,
    holders,
    identifiesHolder: true,
    evidence: ['library-layout'],
    waiters: standing.waiters.length,
    queue: standing.waiters.slice(0, WAITERS_SHOWN).map((waiter) => ({
      id: contenderId(waiter),
      dead: false,
      since: toInstant(waiter.node.stat.ctime),
      host: hostOf(waiter, addressOf),
      mode: waiter.mode,
      session: waiter.session,
    })),
    facts: {},
    expiresAt: null,
    expiryStamp: null,
    endsWith: 'session',
    concerns: [...context.concerns, ...concernsOf(standing)],
    content: holders.map(({ id }) => id).join(' '),
    // A writer and its own read node go together, or the read node would go on blocking writers.
    releasable: !holders.length ? 'never' : shared ? 'by-holder' : 'as-a-whole',
    release: (holderId) => write(chosen(holderId), (path, version) => ({ op: 'delete', path, version })),
    revoke: (holderId) => write(chosen(holderId), (path, version) => ({ op: 'setData', path, version, data: REVOKE })),
  };
}

/** Node data is for admins, and a host's name cannot be told from a password. So only an IP address is passed on. */
export function hostOf({ session, node }: Contender, addressOf: ReadingContext['addressOf']): string | undefined {
  const address = addressOf(session);
  if (address) return address;
  const text = node.data?.toString('latin1', 0, 100) ?? '';
  return ADDRESS.test(text) && isIP(text) ? text : undefined;
}

function seenNode({ path, stat }: TreeNode): SeenNode {
  return { path, czxid: stat.czxid };
}

/** Nothing marks a hand-over. But a holder has held from its start if it was the first child, or none has left since. */
function neverWaited({ node, sequence }: Contender, tree: ZooKeeperTree): boolean {
  return sequence === 0 || tree.get(parentPath(node.path))?.stat.pzxid === node.stat.czxid;
}

function concernsOf({ holders, waiters, blocker }: Standing): Concern[] {
  const concerns: Concern[] = blocker === undefined ? [] : [{ code: 'foreign-child', detail: lockName(blocker) }];
  const highest = [...holders, ...waiters].reduce(
    (most, { sequence = 0 }) => Math.max(most, sequence < 0 ? LAST_SEQUENCE : sequence),
    0,
  );
  if (highest >= WORRYING_SEQUENCE) concerns.push({ code: 'sequence-limit', count: highest });
  return concerns;
}
