import { randomBytes } from 'node:crypto';
import { setImmediate } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { AuditLog } from '@/server/audit/audit-log';
import { chunksOf } from '@/server/chunks';
import { openStore } from '@/server/store/store';
import { eventually } from '../support/api';
import { cleanup, watchNewRedis } from '../support/lockwatch';
import { storeOf } from '../support/store';

test('names too long for an index, a NUL and a fractional time are all stored, and can be found', async () => {
  const { redis, api } = await watchNewRedis();
  const long = [...randomBytes(1300)].map((byte) => String.fromCodePoint(0x4e00 + 37 * byte)).join('');
  await redis.queue('odd').add(long, { note: 'Größe 订单 A-48211' }, { jobId: long, timestamp: Date.now() - 0.5 });
  redis.worker('odd', () => Promise.reject(new Error('no\0way, 100%')));
  await redis.takeHashLock(long);
  const lock = await eventually('the lock', async () => (await api.items('/locks')).find(({ name }) => name === long));
  await api.release(lock);

  await expect.poll(() => api.items(`/history?subject=${lock.id}`)).toMatchObject([{ name: long, outcome: 'forced' }]);
  for (const text of ['a-48211', 'größe 订单', '订单', 'WAY, 100%']) {
    await expect
      .poll(() => api.items(`/history?q=${encodeURIComponent(text)}`), { message: text })
      .toMatchObject([{ outcome: 'failed' }]);
  }
  expect(await api.items('/history?q=48212')).toEqual([]);
  expect((await api.get('/job-chart?period=hour')).summary.failed).toBe(1);
});

test('a long audit log is searched and paged exactly, with other work let in meanwhile', async () => {
  const store = await openStore(await storeOf(await cleanup.folder()));
  cleanup.add(() => store.destroy());
  const targets = Array.from({ length: 8000 }, (_, index) => `${index % 100 ? 'other' : 'sought'}-${index}`);
  const row = { at: 0, actor: 'ann', via: 'token', action: 'lock.release', outcome: 'released' };
  for (const chunk of chunksOf(targets, 2000))
    await store
      .insertInto('audit')
      .values(chunk.map((target) => ({ ...row, target })))
      .execute();
  const list = (query) => new AuditLog(store).list({ q: 'Sought', offset: 0, limit: 30, ...query }, { role: 'viewer' });
  const targetsIn = ({ items }) => items.map(({ target }) => target);
  const sought = targets.filter((target) => target.startsWith('sought')).reverse();

  const searching = list({});
  expect(await Promise.race([searching, setImmediate('other work')])).toBe('other work');
  const first = await searching;
  const second = await list({ cursor: first.nextCursor });
  const last = await list({ cursor: second.nextCursor });
  expect([first, second, last].flatMap(targetsIn)).toEqual(sought);
  expect([first.total, last.total, last.nextCursor]).toEqual([80, 80, null]);
  expect(targetsIn(await list({ offset: 45 }))).toEqual(sought.slice(45, 75));
});
