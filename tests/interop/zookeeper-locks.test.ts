import { setTimeout } from 'node:timers/promises';
import { beforeAll, describe, expect, test } from 'vitest';
import { eventually } from '../support/api';
import { watch } from '../support/lockwatch';
import { overlapping } from '../support/overlapping';
import { startZooKeeper, type TestZooKeeper, UNVERIFIED } from '../support/zookeeper';
import { concernScenes } from './curator-concerns';
import { recipeScenes } from './curator-recipes';
import { type Driver, fileCleanup } from './drivers/driver';
import { buildJavaClient } from './drivers/java';
import { buildPythonClient } from './drivers/packages';
import { lockContract } from './lock-contract';
import { by, holderIds, lineUp, type Stage } from './zookeeper-steps';

const CURATORS = ['5.0.0', '5.9.0'];
const SHEDLOCK = 'net.javacrumbs.shedlock:shedlock-provider-zookeeper-curator:4.42.0';

let zk: TestZooKeeper;
let kazoo: Driver;
/** Each starts one more process, to be killed. */
let spare: Record<'curator' | 'kazoo', (url: string) => Driver>;
const curators: Record<string, Driver> = {};
beforeAll(async () => {
  const building = Promise.all([
    buildPythonClient(['kazoo==2.11.0'], 'kazoo_locks.py'),
    ...CURATORS.map((version) =>
      buildJavaClient('CuratorLocks', [
        `org.apache.curator:curator-recipes:${version}`,
        `org.apache.curator:curator-framework:${version}`,
        SHEDLOCK,
      ]),
    ),
  ]);
  const [server, [startKazoo, ...starts]] = await Promise.all([startZooKeeper(fileCleanup), building]);
  [zk, kazoo] = [server, startKazoo(server.url, fileCleanup)];
  spare = {
    curator: (url) => starts[1](url, UNVERIFIED, fileCleanup),
    kazoo: (url) => startKazoo(url, fileCleanup),
  };
  // Each version has a tree of its own, so both can use the same paths.
  for (const [index, version] of CURATORS.entries()) {
    await zk.client.create(`/${version}`);
    curators[version] = starts[index](`${zk.url}/${version}`, UNVERIFIED, fileCleanup);
  }
  // A process's first lock is slow, so both take it at once.
  await Promise.all(Object.values(curators).map((curator) => curator.run('a/first', 'mutex', '/first')));
});

describe.each(CURATORS)('Curator %s', (version) => {
  const url = () => `${zk.url}/${version}`;
  const servers = () => ({ lockwatchUrl: url(), clientUrl: url() });
  const start = () => curators[version];

  for (const [name, kind, acquire] of [
    ['mutex', 'curator-mutex', by('mutex')],
    ['write lock', 'curator-read-write', by('write')],
    ['semaphore', 'curator-semaphore', by('semaphore', 1)],
    ['semaphore mutex', 'curator-semaphore', by('semaphore-mutex')],
  ] as const) {
    lockContract({ name, kind, start, acquire, lockName: `/orders/${name}`, waiters: 1 }, servers);
  }
});

describe('kazoo', () => {
  const servers = () => ({ lockwatchUrl: zk.url, clientUrl: zk.url });
  const start = () => kazoo;
  for (const [name, kind, acquire] of [
    ['Lock', 'kazoo', by('Lock')],
    ['WriteLock', 'kazoo', by('WriteLock')],
    ['Semaphore', 'kazoo-semaphore', by('Semaphore', 1)],
  ] as const) {
    lockContract({ name, kind, start, acquire, lockName: `/kazoo/${name}`, waiters: 1 }, servers);
  }

  test('readers hold together until a writer is next', async () => {
    const { api } = await watch(zk.url);
    const join = lineUp(api, kazoo, '/kazoo/shared');
    const readers = [await join('a', 'ReadLock'), await join('b', 'ReadLock')];
    const [writer, reader] = [await join('c', 'WriteLock'), await join('d', 'ReadLock')];
    const lock = await api.lock('/kazoo/shared');
    expect(holderIds(lock)).toEqual(await Promise.all(readers.map(({ acquired }) => acquired)));
    expect(lock.queue.map(({ mode }) => mode)).toEqual(['write', 'read']);

    await api.release(lock);
    const written = await api.lock('/kazoo/shared');
    expect(written.holders).toMatchObject([{ id: await writer.acquired, mode: 'write', revocable: false }]);
    await api.release(written);
    expect(holderIds(await api.lock('/kazoo/shared'))).toEqual([await reader.acquired]);
    expect((await api.lockNames()).filter((name) => name.includes('__lock__'))).toEqual([]);
  });
});

describe('ShedLock', () => {
  const url = () => `${zk.url}/5.9.0`;
  const start = () => curators['5.9.0'];
  const run = (action: string, ...args) => start().run('a/shedlock', action, ...args);
  lockContract(
    {
      name: 'a node',
      kind: 'shedlock-zookeeper',
      start,
      acquire: by('shedlock', 60_000, 0),
      lockName: '/shedlock/report',
    },
    () => ({ lockwatchUrl: url(), clientUrl: url() }),
  );

  test('a node under another path is a lock once a rule names it', async () => {
    await run('shedlock', '/jobs/nightly', 60_000, 0);
    const { api } = await watch(url());
    expect(await api.findLock('/jobs/nightly')).toBeUndefined();
    await api.post('/rules', { pattern: '/jobs/*' });
    expect(await api.lock('/jobs/nightly')).toMatchObject({ kind: 'shedlock-zookeeper', evidence: ['rule'] });
  });
});

test('busy locks never show more holders than they allow or a concern, put each hold in history once, and leave nothing', async () => {
  const { api } = await watch([], { config: { zookeeper: { url: `${zk.url}/5.9.0`, roots: ['/busy'] } } });
  const work = { '/busy/mutex': ['mutex'], '/busy/one': ['semaphore-mutex'], '/busy/a': ['multi', '/busy/b'] };
  let looksLeft = 40;
  const workers = Object.entries(work).flatMap(([path, [action, ...extra]]) =>
    ['a', 'a', 'b', 'c'].map(async (session, index) => {
      const thread = `${session}/${index}${path}`;
      do {
        await curators['5.9.0'].run(thread, action, path, ...extra);
        await setTimeout(index * 10);
        await curators['5.9.0'].run(thread, 'unlock');
      } while (looksLeft > 0);
    }),
  );
  const wrong = [];
  while (looksLeft > 0) {
    const locks = await eventually(
      'a lock',
      () => api.items('/locks'),
      ({ length }) => length,
    );
    wrong.push(...locks.filter(({ holderCount, concerns }) => holderCount > 1 || concerns.length));
    looksLeft -= 1;
    await setTimeout(20);
  }
  await Promise.all(workers);
  expect(wrong).toEqual([]);

  // The server removes the parents, which are containers.
  await api.source(({ nodeCount }) => nodeCount === 0);
  expect(await api.lockNames()).toEqual([]);
  const holds = await eventually(
    'history',
    () => api.items('/history?type=lock&limit=1000'),
    ({ length }) => length,
  );
  expect(new Set(holds.map(({ outcome }) => outcome))).toEqual(new Set(['released']));
  expect(new Set(holds.map(({ holder }) => holder)).size).toBe(holds.length);
});

/** One Lockwatch for each version's tree. */
const overlapped = overlapping(async () =>
  Object.fromEntries(await Promise.all(CURATORS.map(async (each) => [each, (await watch(`${zk.url}/${each}`)).api]))),
);

describe.each(CURATORS)('Curator %s', (version) => {
  const stage: Stage = {
    version,
    driver: () => curators[version],
    client: () => zk.client,
    scene: (name, body) => overlapped(name, (apis) => body(apis[version])),
  };
  recipeScenes(stage);
  concernScenes(stage);
});

overlapped(
  'each run of ShedLock is in history once, however short, and lockAtLeastFor continues its hold',
  async (apis) => {
    const api = apis['5.9.0'];
    const run = (action: string, ...args) => curators['5.9.0'].run('a/quick', action, ...args);
    const runs = async () => (await api.items('/history?type=lock&q=/shedlock/quick')).map(({ outcome }) => outcome);
    for (const count of [1, 2, 3]) {
      await run('shedlock-run', '/shedlock/quick');
      await expect.poll(runs).toEqual(Array(count).fill('released'));
    }

    await run('shedlock', '/shedlock/quick', 60_000, 4000);
    const { heldSince, ttlMs } = await api.lock('/shedlock/quick');
    expect(ttlMs).toBeGreaterThan(30_000);
    await run('unlock');
    expect(await api.lock('/shedlock/quick', (seen) => seen.ttlMs <= 4000)).toMatchObject({ heldSince });
    await expect.poll(runs).toEqual(['expired', 'released', 'released', 'released']);
  },
);

for (const [library, action] of [
  ['curator', 'semaphore'],
  ['kazoo', 'Semaphore'],
] as const) {
  overlapped(
    `${library}: a semaphore's crashed first waiter is listed as its holder, and one release gets past it`,
    async (apis) => {
      const [api, path] = [apis['5.9.0'], `/crashed-${library}`];
      const [doomed, living] = [
        spare[library](`${zk.url}/5.9.0`),
        library === 'kazoo' ? spare.kazoo(`${zk.url}/5.9.0`) : curators['5.9.0'],
      ];
      await by(action, 1)(living, 'a/crashed', path);
      void by(action, 1)(doomed, 'b/crashed', path);
      const [{ session }] = (await api.lock(path, ({ waiters }) => waiters === 1)).queue;
      const next = by(action, 1)(living, 'c/crashed', path);
      await api.lock(path, ({ waiters }) => waiters === 2);
      await doomed.kill();
      await living.run('a/crashed', 'unlock');

      const lock = await api.lock(path, ({ holders, waiters }) => holders[0]?.session === session && waiters === 1);
      expect((await api.release(lock)).body).toEqual({ outcome: 'released' });
      const successor = await Promise.race([next, setTimeout(10_000, 'still blocked')]);
      await api.lock(path, (seen) => holderIds(seen).join() === successor);
    },
  );
}
