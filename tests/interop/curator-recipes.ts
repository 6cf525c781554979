import { expect } from 'vitest';
import { holderIds, lineUp, outcomes, type Stage, sessionOf } from './zookeeper-steps';

/** Who holds and who waits in each of Curator's recipes, and what a release does there. */
export function recipeScenes({ version, driver, client, scene }: Stage) {
  const run = async (thread: string, action: string, ...args) => (await driver().run(thread, action, ...args)).value;

  scene(
    'waiters are in order, each with its session, address and time, and a holder is not told of its release',
    async (api) => {
      const join = lineUp(api, driver(), '/queue');
      const startedAt = Date.now();
      const places = [await join('a/queue', 'mutex'), await join('b/queue', 'mutex'), await join('c/queue', 'mutex')];
      const first = await places[0].acquired;
      const lock = await api.lock('/queue');
      expect(lock).toMatchObject({ ttlMs: null, endsWith: 'session', heldSinceExact: true, concerns: [] });
      expect(lock.holders).toMatchObject([{ id: first, session: sessionOf(first), revocable: false }]);
      expect(lock.holders[0].node).toMatch(/^\/queue\/_c_.*-lock-0000000000$/);
      const times = lock.queue.map(({ since }) => Date.parse(since));
      expect(times[0]).toBeGreaterThanOrEqual(startedAt);
      expect(times[1]).toBeGreaterThanOrEqual(times[0]);
      await api.lock('/queue', ({ holders, queue }) =>
        [...holders, ...queue].every(({ host }) => host === '127.0.0.1'),
      );
      const removal = await api.post(`/locks/${lock.id}/remove-waiter`, {
        waiter: lock.queue[0].id,
        reason: 'testing',
      });
      expect(removal.body.error.code).toBe('not-possible');

      await api.release(lock);
      const second = await places[1].acquired;
      expect(await run('a/queue', 'unlock')).toBe('unlocked');
      await run('b/queue', 'unlock');
      expect(lock.queue.map(({ id }) => id)).toEqual([second, await places[2].acquired]);
      await expect.poll(() => outcomes(api, lock)).toEqual(['forced', 'released']);
    },
  );

  scene('readers hold together and are released one by one, and a reader behind a writer waits', async (api) => {
    const join = lineUp(api, driver(), '/shared');
    const readers = [await join('a/shared', 'read'), await join('b/shared', 'read')];
    const [writer] = [await join('c/shared', 'write'), await join('d/shared', 'read')];
    const lock = await api.lock('/shared');
    expect(holderIds(lock)).toEqual(await Promise.all(readers.map(({ acquired }) => acquired)));
    expect(lock.queue.map(({ mode }) => mode)).toEqual(['write', 'read']);

    await api.release({ id: lock.id, revision: lock.holders[0].revision });
    expect(holderIds(await api.lock('/shared'))).toEqual([lock.holders[1].id]);
    await api.release({ id: lock.id, revision: lock.holders[1].revision });
    expect((await api.lock('/shared')).holders).toMatchObject([{ id: await writer.acquired, mode: 'write' }]);
  });

  scene('a downgraded writer holds as a reader once it lets go of its write lock', async (api) => {
    await run('a/down', 'write', '/down');
    const read = await run('a/down', 'read', '/down');
    const next = run('b/down', 'write', '/down');
    await run('a/down', 'unlock');
    const lock = await api.lock('/down', ({ holders, waiters }) => holders[0].mode === 'read' && waiters === 1);
    expect(holderIds(lock)).toEqual([read]);
    await api.release(lock);
    expect(holderIds(await api.lock('/down'))).toEqual([await next]);
  });

  scene("a writer's own read node goes with it, where Curator marks it as the writer's", async (api) => {
    const join = lineUp(api, driver(), '/both');
    const write = await (await join('a/both', 'write')).acquired;
    const read = await (await join('a/both', 'read')).acquired;
    const next = await join('b/both', 'write');
    const lock = await api.lock('/both');
    expect(holderIds(lock)).toEqual(version === '5.0.0' ? [write] : [write, read]);

    await api.release(lock);
    if (version === '5.0.0') {
      const left = await api.lock('/both');
      expect(holderIds(left)).toEqual([read]);
      await api.release(left);
    }
    expect(holderIds(await api.lock('/both'))).toEqual([await next.acquired]);
    await expect.poll(() => outcomes(api, lock)).toEqual(['forced', 'forced']);
  });

  scene("a semaphore's pending lease is a waiter, even in a holder's own session", async (api) => {
    const join = lineUp(api, driver(), '/pool');
    const places = [];
    for (const thread of ['a/pool', 'b/pool', 'a/pool2', 'c/pool']) places.push(await join(thread, 'semaphore', 2));
    await expect.poll(() => client().children(`/${version}/pool/leases`)).toHaveLength(3);
    const [first, second] = [await places[0].acquired, await places[1].acquired];
    const lock = await api.lock('/pool', (seen) => seen.holderCount === 2 && seen.waiters === 2);
    expect(holderIds(lock)).toEqual([first, second]);

    await api.release({ id: lock.id, revision: lock.holders[1].revision });
    const third = await places[2].acquired;
    await api.lock('/pool', (seen) => holderIds(seen).join() === `${first},${third}` && seen.waiters === 1);
    await expect.poll(() => outcomes(api, lock)).toEqual(['forced']);
    expect(await api.items('/history?type=lock&q=/pool/locks')).toEqual([]);
    expect(await api.findLock('/pool/locks')).toBeUndefined();
  });

  scene(
    'each part of a multi-lock is a mutex, and its waiter keeps the first part while it waits for the next',
    async (api) => {
      const parts = ['/parts/one', '/parts/two'];
      const held = (await run('a/parts', 'multi', ...parts)).split(' ');
      const next = run('b/parts', 'multi', ...parts);
      for (const [index, part] of parts.entries()) {
        const lock = await api.lock(part, ({ waiters }) => waiters === 1);
        expect(holderIds(lock)).toEqual([held[index]]);
        await api.release(lock);
      }
      const taken = (await next).split(' ');
      for (const [index, part] of parts.entries()) expect(holderIds(await api.lock(part))).toEqual([taken[index]]);
    },
  );

  scene("a leader's node needs its name repeated, since removing it makes two leaders", async (api) => {
    const join = lineUp(api, driver(), '/leader');
    const [leader, standby] = [await join('a/lead', 'lead'), await join('b/lead', 'lead')];
    const lock = await api.lock('/leader');
    expect(lock).toMatchObject({ kind: 'curator-leader', holders: [{ id: await leader.acquired, revocable: false }] });
    expect((await api.release(lock)).body.error.code).toBe('needs-confirmation');

    await api.post(`/locks/${lock.id}/release`, { revision: lock.revision, reason: 'testing', confirm: '/leader' });
    expect(holderIds(await api.lock('/leader'))).toEqual([await standby.acquired]);
    expect([await run('a/lead', 'leads'), await run('b/lead', 'leads')]).toEqual(['true', 'true']);
  });

  scene('a revocable holder is asked to let go, and any other is left as it is', async (api) => {
    const join = lineUp(api, driver(), '/polite');
    const [first, second] = [await join('a/polite', 'revocable'), await join('b/polite', 'mutex')];
    const lock = await api.lock('/polite');
    const revoke = (holder: string) => api.post(`/locks/${lock.id}/revoke`, { holder, reason: 'testing' });
    expect(lock.holders).toMatchObject([{ id: await first.acquired, revocable: true }]);

    expect((await revoke(await first.acquired)).status).toBe(200);
    expect(await run('a/polite', 'await-request')).toBe('asked');
    expect(await api.findLock('/polite')).toMatchObject({ revision: lock.revision });
    await run('a/polite', 'unlock');
    const successor = await second.acquired;
    await api.lock('/polite', (seen) => seen.holders[0].id === successor);
    expect((await revoke(successor)).body.error.code).toBe('not-possible');
  });
}
