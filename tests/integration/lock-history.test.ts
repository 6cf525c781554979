import { randomUUID } from 'node:crypto';
import { setTimeout } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { concernCodes } from '../support/api';
import { startRelay } from '../support/faults/relay';
import { cleanup, watch, watchNewRedis } from '../support/lockwatch';
import { fillKeys, startRedis } from '../support/redis';

test('holds are summed by pattern and by holder, and the sums outlive a restart', async () => {
  const { redis, api, stop, dataDir } = await watchNewRedis();
  const pod = randomUUID();
  for (const id of [1, 2, 3]) await redis.takeHashLock(`order:${id}:lock`, { holder: `${pod}:${id}` });
  await redis.connect().subscribe('redisson_lock__channel:{order:1:lock}');
  await redis.client.set('lock:mail:1', randomUUID(), 'PX', 300);
  await api.lock('order:1:lock', ({ waiters }) => waiters === 1);
  await setTimeout(500);
  await redis.client.del('order:1:lock', 'order:2:lock');
  await api.request('PUT', '/holder-names', { holder: `${pod}:3`, name: 'orders-pod-3' });
  await expect.poll(async () => (await api.get('/history')).total).toBe(3);
  await stop();

  const after = (await watch(redis.url, { dataDir })).api;
  const [orders, mail] = await after.items('/lock-patterns');
  expect(orders).toMatchObject({ name: 'order:*:lock', held: 1, holds: 2, contended: 1, expired: 0 });
  expect(orders.p50Ms).toBeGreaterThan(450);
  expect(orders.maxMs).toBeGreaterThanOrEqual(orders.p95Ms);
  expect(mail).toMatchObject({ name: 'lock:mail:*', holds: 1, contended: null, expired: 1 });
  expect(await after.items('/lock-holders')).toMatchObject([{ name: pod, label: 'orders-pod-3', held: 1, holds: 2 }]);
  for (const query of ['q=pod-3', `holder=${pod}`, 'pattern=order:*:lock']) {
    expect(await after.items(`/locks?${query}`)).toMatchObject([
      { name: 'order:3:lock', holders: [{ name: 'orders-pod-3' }] },
    ]);
  }
  expect(await after.items(`/history?holderGroup=${pod}`)).toMatchObject(Array(2).fill({ holderName: 'orders-pod-3' }));
});

test('past its rate, history keeps the totals and the long holds, and says so', async () => {
  const { redis, api } = await watchNewRedis();
  await redis.client.set('lock:slow', 'x', 'EX', 600);
  await api.lock('lock:slow');
  await setTimeout(1100);
  await fillKeys(redis.client, 450, (index) => ['set', `lock:quick:${index}`, 'x', 'EX', 600]);
  await expect.poll(async () => (await api.get('/locks')).total).toBe(451);
  await redis.client.del(...Array.from({ length: 450 }, (_, index) => `lock:quick:${index}`));
  await redis.client.del('lock:slow');

  await expect.poll(async () => (await api.get('/history')).gaps).toMatchObject([{ cause: 'sampled' }]);
  await expect.poll(() => api.items('/history?q=slow')).toHaveLength(1);
  expect((await api.get('/history')).total).toBeLessThan(451);
  expect((await api.items('/lock-patterns'))[0]).toMatchObject({ name: 'lock:quick:*', holds: 450 });
});

test('an outage is a gap, and a hold that ended in it is not called released', async () => {
  const redis = await startRedis(cleanup);
  const relay = await startRelay(cleanup, redis.port);
  const { api } = await watch(`redis://127.0.0.1:${relay.port}`);
  await redis.takeHashLock('L');
  await api.lock('L');
  await redis.stop();
  await setTimeout(2500);
  // The change feed comes back late, so that a poll could get in ahead of it.
  const subscribing = relay.catchNext((chunk) => chunk.includes('__redis__:invalidate'));
  await startRedis(cleanup, { port: redis.port });
  await setTimeout(600, await subscribing).then(({ pass }) => pass());
  await expect
    .poll(() => api.get('/history?type=lock'))
    .toMatchObject({ items: [{ outcome: 'unknown' }], gaps: [{ cause: 'unwatched' }] });
});

test('a pattern whose leases keep expiring is flagged on its next hold', async () => {
  const { redis, api } = await watchNewRedis();
  for (const id of [1, 2, 3]) await redis.takeHashLock(`export:${id}`, { leaseMs: 700 });
  await expect.poll(() => api.items('/history?outcome=expired')).toHaveLength(3);
  await redis.takeHashLock('export:4');
  expect(concernCodes(await api.lock('export:4'))).toEqual(['leases-expiring']);
});

test('of several locks, each is checked, released and recorded on its own', async () => {
  const { redis, api } = await watchNewRedis({ config: { rules: [{ pattern: 'leader', release: false }] } });
  const locks = [];
  for (const name of ['stuck', 'moved-on', 'finished', 'leader']) {
    await redis.takeHashLock(name);
    const { id, revision } = await api.lock(name);
    locks.push({ id, revision });
  }
  await redis.takeHashLock('moved-on');
  await redis.client.del('finished');

  const { body } = await api.post('/locks/release', { locks, reason: 'cleaning up' });
  expect(body.results.map(({ outcome }) => outcome)).toEqual(['released', 'changed', 'gone', 'forbidden-by-rule']);
  expect((await redis.client.keys('*')).sort()).toEqual(['leader', 'moved-on']);
  expect(await api.items('/audit?q=cleaning')).toHaveLength(4);
  expect((await api.post('/locks/release', { locks: Array(201).fill(locks[0]), reason: 'x' })).status).toBe(400);
});
