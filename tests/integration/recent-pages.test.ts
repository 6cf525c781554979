import { setTimeout } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { startRelay } from '../support/faults/relay';
import { cleanup, watch } from '../support/lockwatch';
import { HOUR_MS } from '../support/messages';
import { type RedisServerOptions, startRedis } from '../support/redis';

async function watchOneJob(server?: RedisServerOptions) {
  const redis = await startRedis(cleanup, server);
  const job = await redis.queue('mail').add('a', { turn: 0 }, { delay: HOUR_MS });
  const relay = await startRelay(cleanup, redis.port);
  const { api } = await watch(`redis://127.0.0.1:${relay.port}`);
  const path = `/queues/${(await api.queue('mail')).id}/messages`;
  return { redis, relay, job, payloads: async () => (await api.items(path)).map(({ payload }) => payload.text) };
}

async function expectOwnWrites({ job, payloads }) {
  for (let turn = 1; turn <= 4; turn += 1) {
    await payloads();
    await job.updateData({ turn });
    expect(await payloads()).toEqual([`{"turn":${turn}}`]);
  }
}

test('a page of an unwritten queue is not read from Redis again', async () => {
  const { redis, payloads } = await watchOneJob();
  await redis.client.config('RESETSTAT');
  for (let read = 0; read < 40; read += 1) expect(await payloads()).toEqual(['{"turn":0}']);
  // A read of the page takes three sizes.
  const sizesTaken = Number(/cmdstat_hstrlen:calls=(\d+)/.exec(await redis.client.info('commandstats'))[1]);
  expect(sizesTaken / 3).toBeLessThan(10);
});

test('a client sees its own writes, even when the reports of them come late', async () => {
  const watched = await watchOneJob();
  watched.relay.lagAfter('__redis__:invalidate', 150);
  await expectOwnWrites(watched);
  await watched.redis.client.flushall();
  expect(await watched.payloads().catch(() => [])).toEqual([]);
});

test('a client sees its own writes where none is reported', async () => {
  await expectOwnWrites(await watchOneJob({ config: ['user default on nopass ~* &* +@all -client|tracking'] }));
});

test('a flush ends a kept page at once, even just after another flush', async () => {
  const { redis, payloads } = await watchOneJob();
  await redis.connect({ db: 5 }).flushdb();
  // For the queue to be counted again, which would end the page too.
  await setTimeout(400);
  expect(await payloads()).toHaveLength(1);
  await redis.client.flushdb();
  expect(await payloads().catch(() => [])).toEqual([]);
});
