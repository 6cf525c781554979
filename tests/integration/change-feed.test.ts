import { expect, test } from 'vitest';
import { cleanup, watchNewRedis } from '../support/lockwatch';
import { shiftOwnClock } from '../support/own-clock';
import { fillKeys } from '../support/redis';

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
