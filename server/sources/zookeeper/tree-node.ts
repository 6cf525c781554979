import { nameOf } from '@/lib/node-paths';
import type { SkipReason } from '@/lib/schemas/zookeeper-source';
import type { NodeStat } from './stat';

export type Omission = 'unreadable' | SkipReason;

export interface TreeNode {
  readonly path: string;
  readonly name: string;
  /**
   * As last read, with its times on Lockwatch's clock. It follows changes of data only where the data is wanted. All
   * zero if even this is unreadable.
   */
  readonly stat: NodeStat;
  /** Each comes with its stat and any wanted data. Its own children follow a moment later. */
  readonly children: ReadonlyMap<string, TreeNode>;
  /** Where a subscriber wants it, and it is readable and at most 64 KiB. */
  readonly data?: Buffer;
  /** Why what is below it is not known. */
  readonly omission?: Omission;
  /** When it was found, on Lockwatch's clock. */
  readonly seenAt: number;
  /** When its children were last read, which each change of them causes. */
  readonly listedAt: number;
}

/** A node as the tree itself sees it. */
export interface OwnNode extends TreeNode {
  stat: NodeStat;
  children: Map<string, OwnNode>;
  data?: Buffer;
  omission?: Omission;
  /** The connection on which it was read, and so has its watches. */
  epoch: number;
  listedAt: number;
}

/** In place of an epoch: not yet read, and found missing before its parent's list has said so. */
export const UNREAD = -1;
export const LOST = -2;
const NO_STAT: NodeStat = {
  ...{ czxid: 0n, mzxid: 0n, pzxid: 0n, ctime: 0, mtime: 0, version: 0, cversion: 0, aversion: 0 },
  ...{ owner: null, dataLength: 0, numChildren: 0 },
};

export function newNode(path: string): OwnNode {
  return {
    path,
    name: nameOf(path),
    stat: NO_STAT,
    children: new Map(),
    epoch: UNREAD,
    listedAt: 0,
    seenAt: Date.now(),
  };
}
