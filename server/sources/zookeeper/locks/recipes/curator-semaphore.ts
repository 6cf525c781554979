import { MUTEX_NODE } from './curator-mutex';
import { contendersIn, leaseless, type Recipe } from './recipe';

const LEASE = /^_c_.*lease-(?<sequence>-?\d{9,10})$/;

/** InterProcessSemaphoreV2, and InterProcessSemaphoreMutex, which is one with a single lease. */
export const curatorSemaphore: Recipe = {
  kind: 'curator-semaphore',
  counting: true,
  standing(lock, around) {
    const { tree, held } = around;
    const leaseParent = lock.children.get('leases');
    if (!leaseParent) return undefined;
    const leases = contendersIn(leaseParent, LEASE);
    const waiters = contendersIn(lock.children.get('locks'), MUTEX_NODE);
    const newest = leases.at(-1);
    if (!newest) return leaseless(leaseParent, waiters, around);
    // The first in the queue makes its lease at once, and stays in the queue until there is room for that lease.
    const [first, ...rest] = waiters;
    const isQueued = first?.session === newest.session && first.node.stat.czxid < newest.node.stat.czxid;
    // There is always room for one.
    if (leases.length === 1)
      return isQueued
        ? { holders: [{ ...newest, queueNode: first.node }], waiters: rest }
        : { holders: leases, waiters };
    // The leases and the queue are read apart. Until both are current, the queue cannot show that the newest got in.
    const isUnsure = ['', '/leases', '/locks'].some((part) => tree.isBehind(lock.path + part));
    const isPending = !held(newest.node) && (isQueued || isUnsure);
    return { holders: isPending ? leases.slice(0, -1) : leases, waiters };
  },
};
