import { randomUUID } from 'node:crypto';
import { setTimeout } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { eventually } from '../tests/support/api';
import { SECRET_MARK } from '../tests/support/lifelike-keys';
import { cleanup } from '../tests/support/lockwatch';
import { fillKeys, startRedis } from '../tests/support/redis';
import { fillLocks, TAKE } from './data';
import { medianMs, millisecondsOf, redisCpuPercent, report, serve, slowestCommand } from './support';

const holder = (process = randomUUID()) => `${process}:1`;
const heldReaches = (api, count) =>
  eventually(
    'the locks',
    () => api.get('/locks?limit=1'),
    ({ total }) => total >= count,
    300_000,
  );

test('10,000 locks among 1,000,000 other keys', async () => {
  const redis = await startRedis(cleanup);
  const { client, url } = redis;
  await fillLocks(redis);
  const idleCpu = await redisCpuPercent(client, 5000);
  await client.config('RESETSTAT');

  const { api, memoryMb } = await serve(url);
  const named = await millisecondsOf(() => heldReaches(api, 8000));
  const all = named + (await millisecondsOf(() => api.live()));
  const slowest = await slowestCommand(client);
  const followingCpu = await redisCpuPercent(client, 20_000);
  // Too few to take Redis past 2^20 keys, where its own rehashing would use 1% of a core.
  await fillKeys(client, 20_000, (index) => ['set', `cache:page:${index}`, 'x', 'EX', 3600]);
  await api.source(({ feed }) => feed.mode === 'prefixes');
  // The switch has every lock read again once.
  await setTimeout(2000);
  const scanningCpu = await redisCpuPercent(client, 20_000);

  const names = [];
  let answers = '';
  for (const path of ['/locks', '/candidates', '/history', '/lock-patterns', '/lock-holders', '/audit', '/queues']) {
    for (let cursor = ''; cursor !== null; ) {
      const page = await api.get(`${path}?limit=1000&cursor=${cursor}`);
      if (path === '/locks') names.push(...page.items.map(({ name }) => name));
      answers += JSON.stringify(page);
      cursor = page.nextCursor;
    }
  }
  const falseLocks = names.filter((name) => !/^(lock:order|invoice):\d+$/.test(name));
  report('10,000 locks among 1,000,000 other keys', {
    'The 8,000 with a lock word listed after, ms': named,
    'Every key looked at after, ms': Math.round(all),
    'Slowest command at p99': slowest,
    'Redis CPU unwatched, following every key, and with prefixes and scans, %': `${idleCpu}, ${followingCpu}, ${scanningCpu}`,
    'False locks': falseLocks.length,
    'Memory, MB': memoryMb(),
  });
  expect([falseLocks, names.length]).toEqual([[], 10_000]);
  expect(answers).not.toMatch(new RegExp(`"${SECRET_MARK}[\\da-f-]{0,26}"`));
});

test('100,000 locks that keep changing', async () => {
  const { client, url } = await startRedis(cleanup);
  await fillKeys(client, 100_000, (index) => ['eval', TAKE, 1, `lock:${randomUUID()}`, holder(), 3_600_000 + index]);
  const { api, memoryMb } = await serve(url);
  const discovery = await millisecondsOf(() => heldReaches(api, 100_000));
  const afterChange = async (query) => {
    const times = [];
    for (let run = 0; run < 21; run += 1) {
      await client.eval(TAKE, 1, `lock:${randomUUID()}`, holder(), 600_000);
      await setTimeout(50);
      times.push(await millisecondsOf(() => api.get(`/locks?limit=75&${query}`)));
    }
    return times.sort((a, b) => a - b)[10];
  };
  report('100,000 locks', {
    'All listed after, ms': discovery,
    'A page, unchanged, ms': await medianMs(21, () => api.get('/locks?limit=75&offset=50000')),
    'A page just after a change, ms': await afterChange('offset=50000'),
    'A search just after a change, ms': await afterChange('q=abc1'),
    'Patterns, ms': await medianMs(5, () => api.get('/lock-patterns')),
    'Memory, MB': memoryMb(),
  });
  expect((await api.get('/locks')).total).toBe(100_042);
});

test('5,000 holds a second, of 5 ms each', async () => {
  const { client, url } = await startRedis(cleanup);
  const { api, memoryMb } = await serve(url);
  await api.live();
  const [process, seconds] = [randomUUID(), 90];
  const memory = [];
  const startedAt = performance.now();
  const holding = [];
  let [taken, heldMs] = [0, 0];

  // Each batch is released 5 ms after Redis confirmed that it was taken.
  while (performance.now() - startedAt < 1000 * seconds) {
    const now = performance.now();
    if (now - startedAt >= 15_000 * (memory.length + 1)) memory.push(memoryMb());
    const names = [];
    for (; taken < 5 * (now - startedAt); taken += 1) names.push(`lock:order:${taken}`);
    if (names.length) {
      const script =
        "for _, key in ipairs(KEYS) do redis.call('HSET', key, ARGV[1], 1) redis.call('PEXPIRE', key, 30000) end";
      void client
        .eval(script, names.length, ...names, holder(process))
        .then(() => holding.push({ names, since: performance.now() }));
    }
    while (holding[0] && now - holding[0].since >= 4.5) {
      const batch = holding.shift();
      heldMs += batch.names.length * (now - batch.since);
      void client.del(batch.names);
    }
    await setTimeout(1);
  }
  await setTimeout(500);

  const [seen] = await api.items('/lock-holders');
  const share = (seen.holds + seen.held) / taken;
  report('5,000 holds a second for 90 s', {
    'Mean hold, ms': (heldMs / taken).toFixed(1),
    'Seen with their holder, %': (100 * share).toFixed(1),
    'Memory every 15 s, MB': [...memory, memoryMb()].join(', '),
  });
  expect(seen.name).toBe(process);
});
