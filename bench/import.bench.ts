import { randomUUID } from 'node:crypto';
import { expect, test } from 'vitest';
import { chunksOf } from '@/server/chunks';
import { delayedQueue } from '../tests/support/delayed-queue';
import { cleanup } from '../tests/support/lockwatch';
import { startRedis } from '../tests/support/redis';
import { workbook } from '../tests/support/workbook';
import { SAMPLES } from '../tests/unit/codec-samples';
import { percentile } from './load';
import { printScores, score } from './scoreboard';
import { millisecondsOf, report, serve, slowestCommand, waitsDuring } from './support';

const ROWS = 100_000;
const ROUNDS = 3;

test('100,000 rows, beside addBulk', async () => {
  const redis = await startRedis(cleanup);
  for (let round = 0; round < ROUNDS; round += 1) {
    for (const name of ['csv', 'xlsx']) await redis.queue(name + round).getVersion();
    await delayedQueue(redis.client, `objects${round}`).offer(SAMPLES.river, 86_400_000);
  }
  const { api, url, headers, memoryMb } = await serve(redis.url);
  const start = Date.now() + 86_400_000;
  const rows = Array.from({ length: ROWS }, (_, at) => [
    new Date(start + at * 1000).toISOString().slice(0, 19),
    String(at),
    `user${at}@example.com`,
  ]);
  const table = [['due', 'order', 'to'], ...rows];

  const jobs = rows.map(([, order, to], at) => ({
    name: 'message',
    data: { order, to },
    opts: { delay: 86_400_000 + at * 1000 },
  }));
  const unwatched = await startRedis(cleanup);
  const addBulk = async () => {
    const bare = unwatched.queue(randomUUID());
    for (const chunk of chunksOf(jobs, 1000)) await bare.addBulk(chunk);
  };
  const figures = {};

  const files = { csv: table.join('\n'), xlsx: workbook(table), objects: ['due,id,templateId', ...rows].join('\n') };
  for (const [name, body] of Object.entries(files)) {
    const send = async (round, query = '') => {
      const address = `${url}/api/v1/queues/${(await api.queue(name + round)).id}/imports?timeZone=UTC`;
      return (await fetch(address + query, { method: 'POST', headers, body })).json();
    };
    figures[`${name} another request meanwhile: p50, p99, max ms`] = await waitsDuring(
      { url: `${url}/healthz` },
      async () => {
        figures[`${name} preview, ms`] = await millisecondsOf(() => send(0, '&dryRun=true&limit=100'));
      },
    );
    await redis.client.config('RESETSTAT');
    // In turns, so that the machine's changing speed weighs on both alike.
    const [bare, ours] = [[], []];
    for (let round = 0; round < ROUNDS; round += 1) {
      await unwatched.client.flushall();
      bare.push(await millisecondsOf(addBulk));
      ours.push(await millisecondsOf(async () => expect(await send(round)).toMatchObject({ scheduled: ROWS })));
    }
    figures[`${name} slowest command at p99`] = await slowestCommand(redis.client);
    score(`Import of ${name}, ms`, percentile(ours, 0.5), 'addBulk', percentile(bare, 0.5), 0.8);
    figures[`${name} again, ms`] = await millisecondsOf(() => send(0));
  }
  report('Import', { ...figures, 'memory, MB': memoryMb() });
  printScores();
});
