import { expect, test } from 'vitest';
import { JobTotalsWriter } from '@/server/history/job-totals';
import { FailureWatch } from '@/server/queues/failure-watch';
import { openStore } from '@/server/store/store';
import { concernCodes } from '../support/api';
import { cleanup, watch, watchNewRedis } from '../support/lockwatch';
import { startReceiver } from '../support/receiver';
import { storeOf } from '../support/store';

const MINUTE = 60_000;
const NOW = Date.parse('2030-01-31T02:00:30Z');

/** A queue's history, at times counted in minutes from NOW. */
async function simulate() {
  const store = await openStore(await storeOf(await cleanup.folder()));
  cleanup.add(() => store.destroy());
  let failing = 0;
  const failures = new FailureWatch(store, {
    setFailing(_id, count) {
      failing = count;
    },
  });
  return {
    async finish(minutes: number[], counts: { failed: number; completed: number }) {
      const rows = minutes.flatMap((minute) =>
        Object.entries(counts).flatMap(([outcome, count]) =>
          Array(count).fill({ type: 'job', subject: 'q', name: 'a', outcome, endedAt: NOW + minute * MINUTE }),
        ),
      );
      await new JobTotalsWriter().add(store, rows, NOW);
      failures.note('q');
    },
    async failingAt(minute: number) {
      await failures.review(NOW + minute * MINUTE);
      return failing;
    },
  };
}
const lastHours = (hours: number) => Array.from({ length: 4 * hours }, (_, index) => -15 * (index + 1));

test('one failure counts for 15 minutes, whatever failed last night', async () => {
  const { finish, failingAt } = await simulate();
  await finish(lastHours(3), { failed: 70, completed: 100 });
  expect(await failingAt(0)).toBe(0);
  await finish([1], { failed: 1, completed: 1000 });
  expect([await failingAt(1), await failingAt(15), await failingAt(16)]).toEqual([1, 1, 0]);
});

test('routine failures are quiet, and a rise counts until it is well over', async () => {
  const { finish, failingAt } = await simulate();
  await finish(lastHours(8), { failed: 16, completed: 100 });
  await finish([0], { failed: 20, completed: 100 });
  expect(await failingAt(0)).toBe(0);
  await finish([2], { failed: 20, completed: 100 });
  expect(await failingAt(2)).toBe(0);
  await finish([4], { failed: 20, completed: 100 });
  expect([await failingAt(4), await failingAt(15), await failingAt(17)]).toEqual([60, 40, 0]);
});

test('failing most jobs never becomes routine', async () => {
  const { finish, failingAt } = await simulate();
  await finish([0, ...lastHours(24)], { failed: 16, completed: 2 });
  expect(await failingAt(0)).toBe(16);
});

test('a job that fails for good alerts by a rule, though it is removed, and only once across a restart', async () => {
  const receiver = await startReceiver(cleanup);
  const rules = [{ pattern: 'mail', concerns: ['jobs-failing'], forMs: 0 }];
  const config = { alerts: { channels: [receiver.url], forMs: 0, recoverMs: 0, rules } };
  const { redis, api, url, dataDir, stop } = await watchNewRedis({ config });
  for (const [name, opts] of [
    ['retried', { attempts: 2 }],
    ['unruled', {}],
    ['mail', { removeOnFail: true }],
  ]) {
    await redis.queue(name).add('a', {}, opts);
    redis.worker(name, async ({ attemptsMade }) => attemptsMade || Promise.reject(new Error('No route')));
  }

  const failing = (queue) => concernCodes(queue).includes('jobs-failing');
  await api.queue('unruled', failing);
  const mail = await api.queue('mail', failing);
  expect(mail).toMatchObject({ counts: { failed: 0 }, concerns: [{ count: 1, durationMs: 15 * MINUTE }] });
  expect(failing(await api.queue('retried', ({ counts }) => counts.completed))).toBe(false);
  await expect.poll(receiver.heard).toEqual(['firing jobs-failing mail']);
  expect(receiver.calls[0].body.url).toBe(`${url}/queues?queue=${mail.id}&state=failed`);
  await stop();

  const second = await watch(redis.url, { config, dataDir });
  await second.api.queue('mail', failing);
  await expect.poll(() => second.api.items('/alerts')).toMatchObject([{ name: 'mail', state: 'firing' }]);
  expect(await second.api.items('/alerts/notices')).toHaveLength(1);
});
