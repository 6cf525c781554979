import { setTimeout } from 'node:timers/promises';
import { expect } from 'vitest';
import { concernCodes, eventually } from '../support/api';
import { holderIds, type Stage, sessionOf } from './zookeeper-steps';

/** The ways in which Curator's users get stuck. */
export function concernScenes({ version, driver, client, scene }: Stage) {
  const run = async (thread: string, action: string, ...args) => (await driver().run(thread, action, ...args)).value;

  scene('recipes on one path are held at once, and each is a lock of its own', async (api) => {
    const held = {
      'curator-mutex': await run('a/mixed', 'mutex', '/lock/test'),
      'curator-read-write': await run('b/mixed', 'write', '/lock/test'),
      'curator-semaphore': await run('c/mixed', 'semaphore-mutex', '/lock/test'),
    };
    const multi = run('d/mixed', 'multi', '/lock/test');
    const locks = await eventually(
      'three locks and one waiter',
      () => api.items('/locks?q=/lock/test'),
      (all) => all.length === 3 && all.some(({ kind, waiters }) => kind === 'curator-mutex' && waiters === 1),
    );
    expect(Object.fromEntries(locks.map((lock) => [lock.kind, holderIds(lock).join()]))).toEqual(held);
    for (const { concerns } of locks) expect(concerns).toEqual([{ code: 'mixed-recipes', count: 3 }]);

    await api.release(locks.find(({ kind }) => kind === 'curator-mutex'));
    const after = (await api.items('/locks?q=/lock/test')).flatMap(holderIds);
    expect(after.sort()).toEqual(Object.values({ ...held, 'curator-mutex': await multi }).sort());
  });

  scene('a foreign child that sorts first lets the holder finish, and then blocks everyone', async (api) => {
    const holder = await run('a/foreign', 'mutex', '/foreign');
    await client().create(`/${version}/foreign/2024`);
    await client().create(`/${version}/foreign/0`);
    const concerns = [{ code: 'foreign-child', detail: '0' }];
    expect(await api.lock('/foreign', (seen) => seen.concerns.length)).toMatchObject({
      holders: [{ id: holder }],
      concerns,
    });

    const next = run('b/foreign', 'mutex', '/foreign');
    await run('a/foreign', 'unlock');
    const blocked = await api.lock('/foreign', ({ holderCount, waiters }) => !holderCount && waiters === 1);
    expect(blocked).toMatchObject({ concerns, releaseRefusal: 'not-releasable' });
    expect(await Promise.race([next, setTimeout(300, 'blocked')])).toBe('blocked');

    await client().remove(`/${version}/foreign/0`);
    expect(await api.lock('/foreign', (seen) => seen.holderCount)).toMatchObject({
      holders: [{ id: await next }],
      concerns: [],
    });
  });

  scene('sessions that go on waiting for each other are a possible deadlock, which one release ends', async (api) => {
    const crossWait = async (one: string, two: string, [x, y]: string[]) => {
      const holders = [await run(x, 'mutex', one), await run(y, 'mutex', two)];
      return { holders, waits: [run(x, 'mutex', two), run(y, 'mutex', one)] };
    };
    // A LeaderSelector's nodes are a mutex's, and two that each stand by for the other are healthy.
    await crossWait('/app/leader/one', '/twoLeader', ['v/elect', 'w/elect']);
    const [one, two] = ['/leaderboard', '/selection'];
    const waitingSince = Date.now();
    const { holders, waits } = await crossWait(one, two, ['x/dead', 'y/dead']);
    void run('z/dead', 'mutex', one);
    const codes = async () => concernCodes(await api.lock(two));
    await expect.poll(codes, { interval: 250, timeout: 30_000 }).toEqual(['possible-deadlock']);
    expect(Date.now() - waitingSince).toBeGreaterThan(4000);
    expect((await api.lock('/twoLeader')).concerns).toEqual([]);

    const lock = await api.lock(two);
    const cycle = [
      { session: sessionOf(holders[0]), host: '127.0.0.1', waitsFor: two },
      { session: sessionOf(holders[1]), host: '127.0.0.1', waitsFor: one },
    ];
    expect(lock.concerns).toEqual([{ code: 'possible-deadlock', count: 2, cycle }]);
    await api.release(lock);
    await waits[0];
    for (const name of [one, two]) await api.lock(name, ({ concerns }) => concerns.length === 0);
  });
}
