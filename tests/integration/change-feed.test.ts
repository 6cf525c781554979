import { setTimeout } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { startRelay } from '../support/faults/relay';
import { cleanup, watch, watchNewRedis } from '../support/lockwatch';
import { shiftOwnClock } from '../support/own-clock';
import { fillKeys, startRedis } from '../support/redis';

/** Replaces two locks at each call, one under a likely prefix and one not, and waits until the list says so. */
function lockTurns({ redis, api }) {
  let turn = 0;
  const namesAt = (at: number) => [`order:${at}:lock`, `${'xyzwvuts'[at]}-report`];
  return async (meanwhile: () => Promise<unknown>) => {
    const during = meanwhile();
    await redis.client.del(namesAt(turn));
    turn += 1;
    for (const name of namesAt(turn)) await redis.takeHashLock(name);
    await during;
    await expect.poll(api.lockNames, { timeout: 20_000 }).toEqual(namesAt(turn));
  };
}

test('the feed narrows as unrelated writes grow, widens again later, and the locks stay right', async () => {
  const { redis, api } = await watchNewRedis();
  const turnOver = lockTurns({ redis, api });
  const feedIs = (mode: string) => api.source(({ feed }) => feed.mode === mode).then(({ feed }) => feed);
  const flood = async (prefix: string, count: number, until: string) => {
    while ((await api.source()).feed.mode !== until) {
      await fillKeys(redis.client, count, (index) => ['set', `${prefix}${index}`, 'x', 'PX', 50]);
    }
  };
  await turnOver(async () => expect(await feedIs('all-keys')).toMatchObject({ reason: null }));

  await turnOver(() => flood('cache:', 3000, 'prefixes'));
  expect(await feedIs('prefixes')).toMatchObject({
    reason: 'too-busy',
    prefixes: expect.arrayContaining(['LOCK', 'lock', 'order:']),
  });
  await turnOver(() => flood('order:cart:', 10_000, 'polling'));
  expect(await feedIs('polling')).toEqual({ mode: 'polling', reason: 'too-busy', prefixes: [] });

  for (const mode of ['prefixes', 'all-keys']) {
    shiftOwnClock(cleanup, 61_000);
    await turnOver(() => feedIs(mode));
  }
  expect(await feedIs('all-keys')).toMatchObject({ reason: null });
});

test('tracking is off while the server takes very many writes, even to keys that are not followed', async () => {
  const { redis, api } = await watchNewRedis();
  const tracking = async () => /tracking_clients:(\d+)/.exec(await redis.client.info('clients'))[1];
  await api.source(({ feed }) => feed.mode === 'all-keys');
  while ((await api.source()).feed.mode !== 'polling')
    await redis.client.eval("for index = 1, 20000 do redis.call('SET', 'cache:' .. index % 3000, 'x') end", 0);
  expect(await tracking()).toBe('0');

  await lockTurns({ redis, api })(() => api.source(({ feed }) => feed.mode !== 'polling'));
  expect(await tracking()).toBe('1');
});

test('a subscriber that the server drops is replaced, and nothing is missed meanwhile', async () => {
  const { redis, api } = await watchNewRedis();
  const turnOver = lockTurns({ redis, api });
  for (let round = 0; round < 3; round += 1) {
    await api.source(({ feed }) => feed.mode === 'all-keys');
    await turnOver(async () => expect(await redis.client.call('CLIENT', 'KILL', 'TYPE', 'pubsub')).toBe(1));
  }
});

test('a subscriber that is dropped just as tracking starts is replaced too', async () => {
  const redis = await startRedis(cleanup);
  const relay = await startRelay(cleanup, redis.port);
  const tracking = relay.catchNext((chunk) => chunk.includes('TRACKING'));
  const { api } = await watch(`redis://127.0.0.1:${relay.port}`, { impatient: true });
  const request = await tracking;
  relay.lagAfter('+OK', 400);
  request.pass();
  await expect.poll(() => redis.client.info('clients'), { interval: 5 }).toContain('tracking_clients:1');
  expect(await redis.client.call('CLIENT', 'KILL', 'TYPE', 'pubsub')).toBe(1);

  await api.live();
  await redis.takeHashLock('late:lock');
  await api.lock('late:lock');
});

/** How often the server ran or refused a command while something else was done, and how many seconds that took. */
async function countDuring({ client }, command: string, work: () => Promise<unknown>) {
  const startedAt = performance.now();
  await client.config('RESETSTAT');
  await work();
  const counts = new RegExp(`cmdstat_${command}:calls=(\\d+).*rejected_calls=(\\d+)`).exec(
    await client.info('commandstats'),
  );
  return { count: Number(counts[1]) + Number(counts[2]), seconds: (performance.now() - startedAt) / 1000 };
}

test('a database that is flushed all the time does not have everything read again each time', async () => {
  const { redis, api } = await watchNewRedis();
  await redis.queue('mail').getVersion();
  await redis.takeHashLock('held:lock');
  await Promise.all([api.queue('mail'), api.lock('held:lock')]);
  const other = redis.connect({ db: 5 });
  const { count, seconds } = await countDuring(redis, 'client.list', async () => {
    for (let flush = 0; flush < 60; flush += 1) await Promise.all([other.flushdb(), setTimeout(10)]);
  });
  expect(count).toBeLessThan(5 + 3 * seconds);

  await redis.client.flushdb();
  await expect.poll(api.lockNames, { timeout: 10_000 }).toEqual([]);
});

test('a scan that is refused is tried again slowly, until it works', async () => {
  const { redis, api } = await watchNewRedis();
  await redis.client.call('ACL', 'SETUSER', 'default', '-scan');
  const { count, seconds } = await countDuring(redis, 'scan', () =>
    redis.client.flushall().then(() => setTimeout(800)),
  );
  expect(count).toBeLessThan(3 + 4 * seconds);

  await redis.client.call('ACL', 'SETUSER', 'default', '+scan');
  await expect.poll(() => redis.client.info('commandstats'), { timeout: 10_000 }).toMatch(/cmdstat_scan:calls=[1-9]/);
  await api.live();
});
