import { setTimeout } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { delayedMessage } from '@/server/sources/redis/queues/redisson/members';
import { readSetting } from '@/server/store/settings';
import { openStore } from '@/server/store/store';
import { concernCodes } from '../support/api';
import { delayedQueue, memberOf } from '../support/delayed-queue';
import { documentedUser, refusalsOn } from '../support/documented-acl';
import { cleanup, watch, watchNewRedis } from '../support/lockwatch';
import { actOnAll, finished } from '../support/messages';
import { startRedis } from '../support/redis';
import { SERVERS } from '../support/redis-versions';
import { storeOf } from '../support/store';

const HOUR = 3_600_000;
const texts = (messages) => messages.map(({ payload }) => payload.text);
const inMs = (ms: number) => ({ dueAt: new Date(Date.now() + ms).toISOString() });

async function watchQueue(fill, name = 'q') {
  const redis = await startRedis(cleanup);
  const queue = delayedQueue(redis.client, name);
  await fill(queue, redis);
  const watched = await watch(redis.url);
  const path = `/queues/${(await watched.api.queue(name)).id}`;
  return { ...watched, redis, queue, path, messages: `${path}/messages` };
}

async function listen(redis, channel: string, options = {}) {
  const heard = [];
  await redis
    .connect(options)
    .on('message', (_channel, message) => heard.push(message))
    .subscribe(channel);
  return heard;
}

test('both layouts are read, and what is written unpacks under both', async () => {
  const { api, messages, redis, queue } = await watchQueue(async ({ offer }) => {
    await offer('旧', HOUR, 'old');
    await offer('new', 2 * HOUR, 'new');
  });
  const { body } = await api.post(messages, { payload: 'ours', delayMs: 3 * HOUR, codec: 'string' });
  const listed = await api.items(messages);
  expect([texts(listed), listed[2].id]).toEqual([['旧', 'new', 'ours'], body.id]);
  const unpack = `local member = redis.call('ZRANGE', KEYS[1], -1, -1)[1]
    return { (select(2, struct.unpack('dLc0', member))), (select(2, struct.unpack('Bc0Lc0', member))) }`;
  expect(await redis.client.eval(unpack, 1, queue.schedule)).toEqual(['ours', 'ours']);
  expect(await api.items(`${messages}?q=${body.id}`)).toHaveLength(1);
  expect(await api.items(`${messages}?q=${body.id.slice(0, 8)}`)).toEqual([]);
});

test('with no subscriber a past score is overdue, and delivering moves each message once', async () => {
  const { api, path, queue } = await watchQueue(async ({ offer }) => {
    for (const index of [1, 2, 3]) await offer(`late ${index}`, index - 60_000, index % 2 ? 'old' : 'new');
    await offer('later', HOUR);
  });
  expect(concernCodes(await api.queue('q', ({ movers }) => movers === 0))).toEqual(['no-mover', 'overdue']);
  const deliver = () => actOnAll(api, path.split('/').at(-1), { dueTo: inMs(0).dueAt }, { action: 'deliver' });
  await Promise.all([deliver(), deliver()]);
  expect([await queue.delivered(), await queue.sizes()]).toEqual([
    ['late 1', 'late 2', 'late 3'],
    [1, 1],
  ]);
  expect(await api.get(path)).toMatchObject({ counts: { delayed: 1, waiting: 3 }, concerns: [] });
});

test('no-mover comes seconds after the due time, and no-worker once due messages sit', async () => {
  const { api, redis } = await watchQueue(async ({ offer }, { client }) => {
    await offer('soon', 1000);
    await client.rpush('q', 'untaken');
  });
  const { nextDueAt } = await api.queue('q', (queue) => concernCodes(queue).includes('no-mover'));
  expect(Date.now() - Date.parse(nextDueAt)).toBeLessThan(4000);
  await expect.poll(async () => concernCodes(await api.queue('q')), { timeout: 30_000 }).toContain('no-worker');
  await redis.client.lpop('q');
  await api.queue('q', (queue) => !concernCodes(queue).includes('no-worker'));
});

test('every write wakes clients with 0, which cannot delay the head', async () => {
  const { api, messages, redis, queue } = await watchQueue(({ offer }) => offer('head', HOUR));
  const heard = await listen(redis, queue.channel);
  const { id } = (await api.post(messages, { payload: 'a', delayMs: 2 * HOUR, codec: 'string' })).body;
  const moved = inMs(3 * HOUR);
  await api.post(`${messages}/${id}/reschedule`, moved);
  const { revision } = await api.get(`${messages}/${id}`);
  const edited = (await api.post(`${messages}/${id}/edit`, { payload: 'b', revision })).body;
  expect(await api.get(`${messages}/${edited.id}`)).toMatchObject({ ...moved, payload: { text: 'b' } });
  expect((await api.post(`${messages}/${id}/cancel`)).body.error.code).toBe('gone');
  await api.post(`${messages}/${edited.id}/deliver`);
  await expect.poll(() => heard).toEqual(['0', '0', '0', '0']);
  expect([await queue.delivered(), await queue.sizes()]).toEqual([['b'], [1, 1]]);
});

test('a malformed member is named, holds back wake-ups, and can only be set aside', async () => {
  const { api, messages, redis, queue } = await watchQueue(async ({ offer, put }) => {
    await offer('ahead', -9000);
    await put([Buffer.from('garbage')], () => Date.now() - 8000);
    await put([memberOf('never')], () => 'inf');
  });
  const heard = await listen(redis, queue.channel);
  const [, bad, never] = await api.items(messages);
  expect(bad).toMatchObject({ error: expect.any(String), payload: { text: 'garbage' } });
  expect((await api.queue('q')).concerns[0]).toMatchObject({ code: 'unreadable', detail: bad.id });
  expect((await api.post(`${messages}/${bad.id}/deliver`)).body.error.code).toBe('not-possible');
  expect((await api.post(`${messages}/${bad.id}/duplicate`, { delayMs: HOUR })).body.error.code).toBe(
    'invalid-payload',
  );
  expect((await api.post(`${messages}/${never.id}/cancel`)).status).toBe(200);

  const { auditId } = (await api.post(`${messages}/${bad.id}/cancel`)).body;
  expect(await api.items(`/audit/${auditId}/messages`)).toMatchObject([{ payload: 'garbage' }]);
  await api.queue('q', (each) => each.movers === 1 && !concernCodes(each).includes('unreadable'));
  expect([heard, await queue.sizes()]).toEqual([['0'], [1, 1]]);
});

test('of mixed layouts, the member that the subscriber stopped at is named', async () => {
  const { api, messages, redis, queue } = await watchQueue(async ({ offer }) => {
    await offer('read', -9000, 'new');
    await offer('foreign', -8000, 'old');
  });
  expect(concernCodes(await api.queue('q'))).not.toContain('unreadable');
  await redis.client.lpop(queue.offered);
  await listen(redis, queue.channel);
  const { concerns } = await api.queue('q', ({ movers }) => movers === 1);
  expect(concerns[0]).toMatchObject({ code: 'unreadable', detail: (await api.items(messages))[1].id });
});

test('equal due payloads are cancelled one by one, and restored', async () => {
  const { api, messages, redis, queue } = await watchQueue(async ({ offer }, { client }) => {
    await offer('later', HOUR);
    await client.rpush('q', 'same', 'same', 'same');
  });
  const audits = [];
  for (const left of [2, 1]) {
    const [{ id }] = await api.items(`${messages}?state=waiting`);
    audits.push((await api.post(`${messages}/${id}/cancel`)).body.auditId);
    expect((await api.post(`${messages}/${id}/cancel`)).status).toBe(409);
    expect(await redis.client.llen('q')).toBe(left);
  }
  const [later] = await api.items(messages);
  audits.push((await api.post(`${messages}/${later.id}/cancel`)).body.auditId);
  for (const id of audits) await finished(api, (await api.post(`/audit/${id}/restore`)).body);
  const restored = await api.items(messages);
  expect([texts(restored), restored[2].dueAt]).toEqual([['same', 'same', 'later'], later.dueAt]);
  expect(await queue.sizes()).toEqual([3, 3]);
});

test('members are found by ids that no read of this process gave out, singly and by the thousand', async () => {
  const { api, runtime, path, queue, redis, dataDir } = await watchQueue(({ offer }) => offer('first', HOUR));
  const members = Array.from({ length: 6000 }, (_, index) => memberOf(`m${index}`, 'new'));
  Buffer.from('*[\\?\0]').copy(members[5999], 1);
  await queue.put(members, (index) => Date.now() + 2 * HOUR + index);
  const store = await openStore(await storeOf(dataDir));
  const secret = await readSetting(store, 'message-id-secret');
  await store.destroy();
  const ids = members.map((member) => delayedMessage(member.toString('latin1'), 0, secret).id);
  expect((await api.get(`${path}/messages/${ids[5999]}`)).payload.text).toBe('m5999');
  const { handle } = runtime.queues.all()[0];
  const results = await handle.change(ids.slice(3000).map((id) => ({ id, state: 'delayed', action: 'cancel' })));
  expect(results.filter(({ outcome }) => outcome === 'done')).toHaveLength(3000);

  const once = { payload: Buffer.from('once'), dueAt: Date.now() + HOUR, uniqueId: 'row 1' };
  expect((await handle.add([once, once])).map(({ added }) => added)).toEqual([true, false]);
  expect([await queue.sizes(), await redis.client.exists('q')]).toEqual([[3002, 3002], 0]);
});

test('many messages are delivered by due time, and those due together as they were offered', async () => {
  const members = Array.from({ length: 1500 }, (_, index) => memberOf(`m${index}`));
  const start = Date.now() + HOUR;
  const { api, queue } = await watchQueue(({ put }) => put(members, (index) => start - (index % 3)));
  await actOnAll(api, (await api.queue('q')).id, {}, { action: 'deliver' });
  const dueWith = (turn) => members.flatMap((_, index) => (index % 3 === turn ? `m${index}` : []));
  expect([await queue.delivered(), await queue.sizes()]).toEqual([[2, 1, 0].flatMap(dueWith), [0, 0]]);
});

/** How often Redis has run a command that takes as long as the list is. */
async function listPasses({ client }) {
  const counts = [...(await client.info('commandstats')).matchAll(/cmdstat_(?:lrem|lpos):calls=(\d+)/g)];
  return counts.reduce((sum, [, calls]) => sum + Number(calls), 0);
}

test.for(['cancel', 'deliver'])('to %s part of a long queue takes a pass or two for each batch', async (action) => {
  const isChosen = (index: number) => index % 3 === 1;
  const members = Array.from({ length: 6000 }, (_, index) => memberOf(`${isChosen(index) ? 'drop' : 'keep'} ${index}`));
  const start = Date.now() + HOUR;
  const dueAt = (index: number) => start + ((index * 2473) % members.length);
  const { api, queue, redis } = await watchQueue(({ put }) => put(members, dueAt));
  const { outcomes } = await actOnAll(api, (await api.queue('q')).id, { q: 'drop' }, { action });

  const chosen = [...members.keys()].filter(isChosen).sort((a, b) => dueAt(a) - dueAt(b));
  expect([outcomes, await queue.sizes()]).toEqual([{ done: 2000 }, [4000, 4000]]);
  expect(await queue.delivered()).toEqual(action === 'cancel' ? [] : chosen.map((index) => `drop ${index}`));
  const left = await redis.client.lrangeBuffer(queue.offered, 0, -1);
  expect(left.join()).toBe(members.filter((_, index) => !isChosen(index)).join());
  expect(await listPasses(redis)).toBeLessThan(50);
});

test('a bulk removal takes only its own messages after others have shifted the list', async () => {
  const members = Array.from({ length: 3000 }, (_, index) => memberOf(`m${index}`));
  const start = Date.now() + HOUR;
  const { api, runtime, queue, redis } = await watchQueue(({ put }) => put(members, (index) => start + index));
  await api.queue('q');
  const { handle } = runtime.queues.all()[0];
  const { messages } = await handle.page({ state: 'delayed' }, { offset: 0, limit: members.length });
  const ids = await handle.inCheapestOrder(
    messages.flatMap(({ id }, index) => (index % 2 ? [] : id)),
    { state: 'delayed', action: 'cancel' },
  );

  const isTaken = (index: number) => index % 97 === 0 || (index > 500 && index < 600) || (index > 1000 && index < 1900);
  for (const member of members.filter((_, index) => isTaken(index)))
    await redis.client.multi().zrem(queue.schedule, member).lrem(queue.offered, 1, member).exec();
  const results = await handle.change(ids.toReversed().map((id) => ({ id, state: 'delayed', action: 'cancel' })));
  expect(results.map(({ outcome }) => outcome).reverse()).toEqual(
    ids.map((_, half) => (isTaken(2 * half) ? 'gone' : 'done')),
  );
  const left = await redis.client.lrangeBuffer(queue.offered, 0, -1);
  expect(left.join()).toBe(members.filter((_, index) => index % 2 && !isTaken(index)).join());
});

test('due messages are cancelled from the ends and the middle of a long list', async () => {
  const payloads = Array.from({ length: 2000 }, (_, index) => `${index % 10 ? 'keep' : 'drop'} ${index}`);
  const { api, queue, redis } = await watchQueue(async ({ offer }, { client }) => {
    await offer('later', HOUR);
    await client.rpush('q', ...payloads);
  });
  const { outcomes } = await actOnAll(
    api,
    (await api.queue('q')).id,
    { state: 'waiting', q: 'drop' },
    { action: 'cancel' },
  );
  expect([outcomes, await queue.delivered()]).toEqual([
    { done: 200 },
    payloads.filter((text) => text.startsWith('keep')),
  ]);
  expect(await listPasses(redis)).toBeLessThan(20);
});

test('paging skips nothing while the head drains', async () => {
  const members = Array.from({ length: 3000 }, (_, index) => memberOf(`m${index}`));
  const { api, messages, redis, queue } = await watchQueue(({ put }) =>
    put(members, (index) => Date.now() + HOUR + index),
  );
  const seen = [];
  let draining = true;
  const drain = async () => {
    while (draining)
      await ((await redis.client.zcard(queue.schedule)) > 3100 - seen.length && redis.client.zpopmin(queue.schedule));
  };
  const drained = drain();
  for (let cursor = ''; cursor !== null; ) {
    const page = await api.get(`${messages}?limit=100&cursor=${cursor}`);
    seen.push(...texts(page.items));
    cursor = page.nextCursor;
  }
  draining = false;
  await drained;
  expect(seen).toEqual(members.map((_, index) => `m${index}`));
});

test('a queue unseen for 30 days is forgotten, and a read-only source is never moved', async () => {
  const { redis, path, dataDir, stop } = await watchQueue(({ offer }) => offer('x', HOUR));
  await stop();
  await redis.client.flushall();
  const readOnly = await watch(redis.url, { dataDir });
  await readOnly.api.queue('q');
  Object.assign(readOnly.runtime.sources[0], { readOnly: true });
  expect((await readOnly.api.request('PUT', `${path}/mover`, { on: true })).body.error.code).toBe('read-only');
  await readOnly.stop();

  const store = await openStore(await storeOf(dataDir));
  await store
    .updateTable('knownQueues')
    .set({ seenAt: Date.now() - 31 * 24 * HOUR })
    .execute();
  await store.destroy();
  expect(await (await watch(redis.url, { dataDir })).api.items('/queues')).toEqual([]);
});

test('an empty queue is found by its channel, in its own database only', async () => {
  const { api, redis } = await watchNewRedis();
  await listen(redis, 'redisson_delay_queue_channel:{ours}', { db: 3 });
  const other = await watch(`${redis.url}/3`);
  expect(await other.api.queue('ours')).toMatchObject({ kind: 'redisson', movers: 1, counts: { delayed: 0 } });
  await setTimeout(1200);
  expect(await api.items('/queues')).toEqual([]);
});

test('an emptied queue, its braced destination and its mover outlast a restart', async () => {
  const first = await watchQueue(async ({ offer }, { client }) => {
    await offer('x', HOUR);
    await client.rpush('{q}', 'y');
  }, '{q}');
  const { redis, path, messages, dataDir, queue } = first;
  expect((await (await first.as('viewer')).request('PUT', `${path}/mover`, { on: true })).status).toBe(403);
  expect((await first.api.request('PUT', `${path}/mover`, { on: true })).body.moving).toBe(true);
  await redis.client.flushall();
  await first.stop();

  const { api } = await watch(redis.url, { dataDir });
  expect(await api.queue('{q}')).toMatchObject({ moving: true, counts: { delayed: 0, waiting: 0 } });
  await queue.put([Buffer.from('garbage')], () => 1);
  const lateness = [];
  for (const payload of ['a', 'b', 'c']) {
    const { dueAt } = (await api.post(messages, { payload, delayMs: 300, codec: 'string' })).body;
    expect(await redis.client.blpop('{q}', 5)).toEqual(['{q}', payload]);
    lateness.push(Date.now() - Date.parse(dueAt));
  }
  expect(Math.min(...lateness)).toBeGreaterThanOrEqual(0);
  expect(lateness.sort((a, b) => a - b)[1]).toBeLessThan(200);

  await api.request('PUT', `${path}/mover`, { on: false });
  await queue.offer('stays', 0);
  await setTimeout(300);
  expect(await queue.sizes()).toEqual([2, 2]);
  expect(await api.items('/audit?q=queue.mover')).toHaveLength(2);
});

describe.for(SERVERS)('$id', (program) => {
  test('the documented rules are enough, and without one of them nothing is changed', async () => {
    const redis = await startRedis(cleanup, { program });
    const queue = delayedQueue(redis.client, 'q');
    for (const index of [1, 2, 3, 4]) await queue.offer(`m${index}`, index * HOUR);
    const { api } = await watch(await documentedUser(redis, ['watching', 'acting']));
    const messages = `/queues/${(await api.queue('q')).id}/messages`;
    const [a, b, c, d] = await api.items(messages);
    const edit = async (id) =>
      api.post(`${messages}/${id}/edit`, {
        payload: 'edited',
        revision: (await api.get(`${messages}/${id}`)).revision,
      });
    const answers = [
      await api.post(`${messages}/${a.id}/deliver`),
      await api.post(`${messages}/${b.id}/cancel`),
      await edit(c.id),
      await edit((await api.items(`${messages}?state=waiting`))[0].id),
      await api.post(`${messages}/${d.id}/reschedule`, inMs(HOUR)),
      await api.request('GET', `${messages}/AAAAAAAAAAAA.1`),
    ];
    expect([answers.map(({ status }) => status), await refusalsOn(redis)]).toEqual([
      [200, 200, 200, 200, 200, 404],
      [],
    ]);

    for (const rule of ['-rpush', '-lrem', '-zrem', '-zrank', '-lpos', '-publish', 'resetchannels']) {
      await redis.client.call('ACL', 'SETUSER', 'lockwatch', '+@all', 'allchannels', rule);
      await api.source(({ state }) => state === 'live');
      expect([rule, (await api.post(`${messages}/${d.id}/deliver`)).body.error?.code]).toEqual([rule, 'missing-right']);
      expect([await queue.delivered(), await queue.sizes()]).toEqual([['edited'], [2, 2]]);
    }

    await queue.put(
      Array.from({ length: 300 }, () => memberOf('many')),
      () => Date.now() + HOUR,
    );
    const { id } = await api.queue('q');
    for (const [rule, status, size] of [
      ['-lset', 'failed', 302],
      ['+lset', 'done', 0],
    ]) {
      await redis.client.call('ACL', 'SETUSER', 'lockwatch', '+@all', 'allchannels', rule);
      await api.source(({ state }) => state === 'live');
      expect(await actOnAll(api, id, {}, { action: 'deliver' })).toMatchObject({ status });
      expect(await queue.sizes()).toEqual([size, size]);
    }
  });
});
