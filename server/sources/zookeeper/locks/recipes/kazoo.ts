import { contendersIn, firstComeFirstServed, leaseless, type Recipe } from './recipe';

/** A semaphore queues its clients in a Lock beside it, named with this after its own name. */
export const KAZOO_QUEUE_SUFFIX = '-__lock__';
const LOCK_NODE = /^[\da-f]{32}(?:(?<read>__rlock__)|__lock__)(?<sequence>-?\d{9,10})$/;
const LEASE = /^[\da-f]{32}$/;

/** Lock, ReadLock, WriteLock and Election. */
export const kazooLock: Recipe = {
  kind: 'kazoo',
  standing(lock) {
    const line = lock.name.endsWith(KAZOO_QUEUE_SUFFIX) ? [] : contendersIn(lock, LOCK_NODE);
    if (!line.length) return undefined;
    // A WriteLock's node is a plain Lock's, so only readers on the same path show that it is a writer.
    const shared = line.some(({ mode }) => mode);
    return firstComeFirstServed(shared ? line.map((each) => ({ ...each, mode: each.mode ?? 'write' })) : line);
  },
};

export const kazooSemaphore: Recipe = {
  kind: 'kazoo-semaphore',
  counting: true,
  standing(lock, around) {
    // Without its queue, it is as likely to be a list of live services.
    const queue = around.tree.get(lock.path + KAZOO_QUEUE_SUFFIX);
    if (!queue) return undefined;
    const [holders, waiters] = [contendersIn(lock, LEASE), contendersIn(queue, LOCK_NODE)];
    return holders.length ? { holders, waiters } : leaseless(lock, waiters, around);
  },
};
