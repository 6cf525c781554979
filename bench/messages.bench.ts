import { setTimeout } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { cardKit } from '@/server/demo/card-kit';
import { delayedQueue, memberOf } from '../tests/support/delayed-queue';
import { cleanup } from '../tests/support/lockwatch';
import { actOnAll } from '../tests/support/messages';
import { startRedis } from '../tests/support/redis';
import { millisecondsOf, redisCpuPercent, report, serve, slowestCommand, waitsDuring } from './support';

const COUNT = 200_000;
const HOUR_MS = 3_600_000;
const FIRST_ID = 7_000_000;
const order = (index: number) => ({ orderId: FIRST_ID + index, templateId: 'payment-reminder' });
const offering = (payloadOf) => (redis, indexes: number[]) =>
  delayedQueue(redis.client, 'orders').put(
    indexes.map((index) => memberOf(payloadOf(index))),
    (place) => Date.now() + HOUR_MS + indexes[place],
  );

const FILLERS = {
  'Redisson, River objects': offering((index) => cardKit(BigInt(FIRST_ID + index), 'payment-reminder')),
  'Redisson, JSON': offering((index) => JSON.stringify(order(index))),
  BullMQ: (redis, indexes: number[]) =>
    redis
      .queue('orders')
      .addBulk(indexes.map((index) => ({ name: 'remind', data: order(index), opts: { delay: HOUR_MS + index } }))),
};

test.for(Object.keys(FILLERS))('the last of 200,000 messages: %s', async (kind) => {
  const redis = await startRedis(cleanup);
  for (let start = 0; start < COUNT; start += 5000)
    await FILLERS[kind](
      redis,
      Array.from({ length: 5000 }, (_, index) => start + index),
    );
  const { api, memoryMb } = await serve(redis.url);
  await api.live();
  const messages = `/queues/${(await api.queue('orders')).id}/messages`;
  const watchingCpu = await redisCpuPercent(redis.client, 2000);
  await redis.client.config('RESETSTAT');

  const times = [];
  for (let run = 0; run < 3; run += 1) {
    const found = [];
    const search = async () => {
      for (let cursor = ''; cursor !== null; ) {
        const page = await api.get(`${messages}?q=${FIRST_ID + COUNT - 1}&cursor=${cursor}`);
        found.push(...page.items);
        cursor = page.nextCursor;
      }
    };
    times.push(await millisecondsOf(search));
    expect(found).toHaveLength(1);
    // Searches that follow closely share one budget.
    await setTimeout(1600);
  }
  report(`200,000 messages: ${kind}`, {
    'Three searches to the end, ms': times.join(', '),
    'Slowest command at p99': await slowestCommand(redis.client),
    'Redis CPU just after discovery, %': watchingCpu,
    'Memory, MB': memoryMb(),
  });
});

test.for([
  ['cancel', 50_000],
  ['cancel', COUNT],
  ['deliver', 50_000],
  ['deliver', COUNT],
] as const)('Redisson: %s every tenth of %i, due in another order than offered', async ([action, count]) => {
  const redis = await startRedis(cleanup);
  const queue = delayedQueue(redis.client, 'orders');
  const firstDue = Date.now() + HOUR_MS;
  for (let start = 0; start < count; start += 5000) {
    const payloads = Array.from({ length: 5000 }, (_, index) => ({
      ...order(start + index),
      lot: `lot-${index % 10}`,
    }));
    await queue.put(
      payloads.map((payload) => memberOf(JSON.stringify(payload))),
      (index) => firstDue + (((start + index) * 30_011) % count),
    );
  }
  const { api } = await serve(redis.url);
  const { id } = await api.queue('orders');
  await redis.client.config('RESETSTAT');
  const ms = await millisecondsOf(() => actOnAll(api, id, { q: 'lot-7' }, { action }));
  report(`Redisson: ${action} ${count / 10} of ${count}`, {
    'Seconds, with the search': Math.round(ms / 100) / 10,
    'Slowest command at p99': await slowestCommand(redis.client),
  });
  expect(await queue.sizes()).toEqual([0.9 * count, 0.9 * count]);
});

test('removing 100,000 failed jobs', async () => {
  const redis = await startRedis(cleanup);
  const queue = redis.queue('orders');
  for (let start = 0; start < 100_000; start += 5000)
    await queue.addBulk(Array.from({ length: 5000 }, (_, index) => ({ name: 'remind', data: order(start + index) })));
  const worker = redis.worker('orders', () => Promise.reject(new Error('Timed out')), { concurrency: 200 });
  while ((await queue.getFailedCount()) < 100_000) await setTimeout(200);
  await worker.close();
  const { api } = await serve(redis.url);
  const { id } = await api.queue('orders');

  const startedAt = Date.now();
  const waits = await waitsDuring({ url: redis.url }, () =>
    actOnAll(api, id, { state: 'failed' }, { action: 'cancel' }),
  );
  report('Removing 100,000 failed jobs', { Seconds: (Date.now() - startedAt) / 1000, 'PING p50, p99, max ms': waits });
  expect(await queue.getFailedCount()).toBe(0);
});
