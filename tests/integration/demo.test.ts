import { Redis } from 'ioredis';
import { expect, test } from 'vitest';
import { CONCERN_CODES } from '@/lib/concerns';
import { KEPT_EVENTS, KEPT_JOBS } from '@/server/demo/limits';
import { startDemo } from '@/server/demo/start';
import { applyRetention } from '@/server/history/retention';
import { openStore } from '@/server/store/store';
import { apiClient, concernCodes } from '../support/api';
import { Cleanup } from '../support/cleanup';
import { cleanup } from '../support/lockwatch';

const STAGED = [
  'may-evict demo',
  'source-down outage-drill',
  'clock-skew outage-drill',
  'no-expiry lock:billing:nightly-invoices',
  'blocked ticket:assign',
  'holder-silent search:reindex',
  'waiters-piling coupon:issue:lock',
  'long-held order:48211:lock',
  'leases-expiring report:export',
  'unreadable QUEUE:SMS',
  'no-mover QUEUE:COUPON_EXPIRY',
  'overdue archive-exports',
  'no-worker archive-exports',
  'jobs-failing webhooks',
  'stuck-flag settle-payouts',
  'missed-run settle-payouts',
  'duplicate-run expire-carts',
  'long-running rebuild-sitemap',
  'run-failed partner-feed',
];
const ONLY_IN_ZOOKEEPER_OR_SQL = [
  ...['possible-deadlock', 'foreign-child', 'mixed-recipes', 'sequence-limit', 'partly-watched'],
  ...['trigger-blocked', 'trigger-error', 'dead-node', 'zone-unknown'],
];
/** A row for each item that exists now, but for the notices, which the outbox caps, and the audit of what users do. */
const TABLES_THAT_DO_NOT_AGE = [
  ...['alertIncidents', 'historyPositions', 'knownQueues', 'openHolds', 'payloadTemplates', 'fieldLists', 'settings'],
  ...['alertNotices', 'apiTokens', 'audit', 'auditMessages', 'leadership'],
];
const FIXED_KEY = /^(lock:billing:nightly-invoices$|cron:|QUEUE:|redisson_delay_queue)/;

test('the demo stages every concern that a Redis can have', () => {
  const codes = [...STAGED.map((each) => each.split(' ')[0]), ...ONLY_IN_ZOOKEEPER_OR_SQL];
  expect(new Set(codes)).toEqual(new Set(CONCERN_CODES));
});

test('the demo shows each within a minute, and all that it leaves has a limit', { timeout: 90_000 }, async () => {
  const [dataDir, demo, startedAt] = [await cleanup.folder(), new Cleanup(), Date.now()];
  cleanup.add(() => demo.run());
  const { url, runtime } = await startDemo({ dataDir, port: '0' }, (step) => demo.add(step));
  const tester = { id: 'test', name: 'test', role: 'admin', via: 'command-line' };
  const { token } = await runtime.tokens.create({ name: 'script', role: 'admin' }, tester);
  const api = apiClient(url, { authorization: `Bearer ${token}` });
  await api.live();

  const { id } = await api.queue('QUEUE:CARD_KIT', ({ movers, counts }) => movers === 1 && counts.delayed);
  const messages = `/queues/${id}/messages`;
  expect((await api.items(messages))[0].payload.codec).toBe('river');
  const { body } = await api.post(messages, { payload: '{"id":7,"templateId":"tried"}', delayMs: 0 });
  await expect.poll(() => api.items('/history?q=tried')).toMatchObject([{ jobId: body.id, outcome: 'delivered' }]);

  const unseen = new Set(STAGED);
  const look = async () => {
    for (const item of (await Promise.all(['/sources', '/locks', '/queues', '/tasks'].map(api.items))).flat())
      for (const code of concernCodes(item)) unseen.delete(`${code} ${item.name}`);
    return [...unseen];
  };
  await expect.poll(look, { interval: 500, timeout: startedAt + 60_000 - Date.now() }).toEqual([]);
  await api.live();

  const { endpoints, password } = runtime.settings.redis[0].address;
  const client = new Redis({ ...endpoints[0], password });
  demo.add(() => client.disconnect());
  expect(await unlimitedKeys(client)).toEqual([]);

  await demo.run();
  const store = await openStore({ dataDir });
  cleanup.add(() => store.destroy());
  expect(await filledTables(store)).toContain('history');
  await applyRetention(store, runtime.settings.retention, Date.now() + 31 * 3_600_000);
  expect((await filledTables(store)).filter((name) => !TABLES_THAT_DO_NOT_AGE.includes(name))).toEqual([]);
});

/** Keys that neither expire, nor are one of a fixed few, nor belong to a queue or job that is trimmed. */
async function unlimitedKeys(client: Redis) {
  const isLimited = async (key: string) => {
    if (FIXED_KEY.test(key) || (await client.pttl(key)) !== -1) return true;
    const [, queue, part] = /^(bull:[^:]+):(.+?)(:logs|:processed|:dependencies|:unsuccessful)?$/.exec(key) ?? [];
    if (!queue) return false;
    if (!/\d/.test(part))
      return (await client.hget(`${queue}:meta`, 'opts.maxLenEvents')) === `${KEPT_EVENTS.events.maxLen}`;
    const { removeOnComplete, removeOnFail } = JSON.parse((await client.hget(`${queue}:${part}`, 'opts')) ?? '{}');
    return removeOnComplete === KEPT_JOBS.removeOnComplete && removeOnFail === KEPT_JOBS.removeOnFail;
  };
  const keys = await client.keys('*');
  expect(keys.length).toBeGreaterThan(400);
  const limited = await Promise.all(keys.map(isLimited));
  return keys.filter((_, index) => !limited[index]);
}

async function filledTables(store) {
  const names = [];
  for (const { name } of await store.introspection.getTables()) {
    // The text index keeps its own bookkeeping in these.
    if (name.startsWith('historyText_')) continue;
    if (await store.selectFrom(name).selectAll().limit(1).executeTakeFirst()) names.push(name);
  }
  return names;
}
