import { setTimeout } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { delayedQueue } from '../support/delayed-queue';
import { startRelay } from '../support/faults/relay';
import { cleanup, watch, watchNewRedis } from '../support/lockwatch';
import { HOUR_MS } from '../support/messages';
import { startRedis } from '../support/redis';

test('the oldest waiting job has waited since it came due', async () => {
  const { redis, api } = await watchNewRedis();
  const queue = redis.queue('mail');
  const timestamp = Date.now() - 3 * HOUR_MS;
  const first = await queue.add('a', {}, { timestamp, delay: HOUR_MS });
  await first.promote();
  const second = await queue.add('b', {});
  const waitingSince = (time) => api.queue('mail', (listed) => listed.waitingSince === time);
  expect((await waitingSince(new Date(timestamp + HOUR_MS).toJSON())).counts.waiting).toBe(2);
  await first.remove();
  await waitingSince(new Date(second.timestamp).toJSON());
  await second.remove();
  await waitingSince(null);
});

test('a restart lists the queues of the last run without finding them, except those that have gone', async () => {
  const redis = await startRedis(cleanup);
  const relay = await startRelay(cleanup, redis.port);
  const url = `redis://127.0.0.1:${relay.port}`;
  const { api, dataDir, stop } = await watch(url);
  for (const name of ['kept', 'removed']) await redis.queue(name).add('a', {});
  await Promise.all(['kept', 'removed'].map((name) => api.queue(name)));
  await stop();
  await redis.queue('removed').obliterate();

  const scanning = relay.catchNext((chunk) => chunk.includes('MATCH'));
  const again = await watch(url, { dataDir, impatient: true });
  await scanning;
  expect(await again.api.items('/queues')).toMatchObject([{ name: 'kept', counts: { waiting: 1 }, workers: 0 }]);
});

test('a queue that was handed over, went from the list and came back is still moved after a restart', async () => {
  const { redis, api, dataDir, stop } = await watchNewRedis();
  const { offer, schedule } = delayedQueue(redis.client, 'q');
  await offer('x', HOUR_MS);
  await api.request('PUT', `/queues/${(await api.queue('q')).id}/mover`, { on: true });
  const untilSaved = () => setTimeout(700);
  await untilSaved();
  await redis.client.set(schedule, 'not a queue');
  await expect.poll(() => api.items('/queues')).toEqual([]);
  await untilSaved();
  await redis.client.del(schedule);
  await offer('y', HOUR_MS);
  expect((await api.queue('q')).moving).toBe(true);
  await stop();
  expect((await (await watch(redis.url, { dataDir })).api.queue('q')).moving).toBe(true);
});

test('many queues are grouped by prefix or first word, and a few are not', async () => {
  const { redis, api } = await watchNewRedis();
  const open = (names, options?) => Promise.all(names.map((name) => redis.queue(name, options).getVersion()));
  await open(['mail-a', 'mail.b', '{mail}_c', 'alone']);
  await expect.poll(() => api.get('/queues')).toMatchObject({ total: 4, groups: [] });

  await open([...'abcdefgh'], { prefix: '{shop}' });
  await redis.queue('mail-a').add('a', {});
  await expect
    .poll(() => api.get('/queues?group=mail'))
    .toMatchObject({
      total: 3,
      groups: [
        { name: 'mail', count: 3, concerning: 1 },
        { name: 'shop', count: 8, concerning: 0 },
      ],
    });
});

test.each(['bullmq-pro:7.1.0', 'bullmq:7.0.0'])('a queue that %s opened is only read', async (version) => {
  const { redis, api } = await watchNewRedis();
  await redis.client.hset('bull:mail:meta', { 'opts.maxLenEvents': 10_000, version });
  const { id, readOnlyReason } = await api.queue('mail');
  expect([readOnlyReason, (await api.post(`/queues/${id}/pause`)).body.error.code]).toEqual([
    'other-version',
    'unsafe-write',
  ]);
});
