import { randomInt } from 'node:crypto';
import { type Job, Queue, type QueueBaseOptions, Worker } from 'bullmq';
import { pause, repeat } from '../repeat';
import { KEPT_EVENTS, KEPT_JOBS } from './limits';
import { oneOf, orderNumber } from './random';

const MINUTE_MS = 60_000;
const ENDPOINTS = ['partner', 'warehouse', 'analytics'];

/** Runs real BullMQ producers and workers. Returns a function that closes them. */
export async function startJobTraffic(options: QueueBaseOptions, signal: AbortSignal): Promise<() => Promise<unknown>> {
  const open = (name: string): Queue =>
    new Queue(name, { ...options, streams: KEPT_EVENTS, defaultJobOptions: KEPT_JOBS });
  const [emails, orders, webhooks, reports] = [
    open('emails'),
    open('order-timeouts'),
    open('webhooks'),
    open('reports'),
  ];
  const archive = open('archive-exports');

  const work = (queue: Queue, failure?: (job: Job) => string | false): Worker =>
    new Worker(
      queue.name,
      async (job) => {
        await pause(randomInt(40, 900), signal);
        const cause = failure?.(job);
        if (cause) throw new Error(cause);
      },
      { ...options, concurrency: 4 },
    );
  const workers = [
    work(emails, () => randomInt(12) === 0 && 'SMTP 451: mailbox temporarily unavailable'),
    work(orders),
    work(reports, ({ name }) => name === 'partner-feed' && 'SFTP login refused by feeds.example.com'),
    work(
      webhooks,
      ({ data }) =>
        data.endpoint === 'partner' && oneOf([`Timed out after ${randomInt(5000, 5100)} ms`, 'HTTP 502 Bad Gateway']),
    ),
  ];

  const unpaidOrder = (orderId: number, delay: number): Parameters<Queue['addBulk']>[0][number] => ({
    name: 'cancel-if-unpaid',
    data: { orderId, amount: randomInt(500, 90_000) / 100, currency: oneOf(['CNY', 'EUR', 'USD']) },
    opts: { delay },
  });
  await orders.addBulk([
    unpaidOrder(48_211, 26 * 60 * MINUTE_MS),
    ...Array.from({ length: 400 }, () => unpaidOrder(orderNumber(), randomInt(5000, 240 * MINUTE_MS))),
  ]);
  await reports.upsertJobScheduler('sales-summary', { every: 20_000 }, { data: { region: 'all' }, opts: KEPT_JOBS });
  await reports.upsertJobScheduler('partner-feed', { every: 30_000 }, { opts: KEPT_JOBS });
  await reports.upsertJobScheduler('daily-ledger', { pattern: '0 2 * * *', tz: 'Asia/Shanghai' }, { opts: KEPT_JOBS });
  // This queue's worker is gone, so its messages are late.
  for (const month of ['2026-09', '2026-10', '2026-11']) {
    await archive.add('export-month', { month }, { timestamp: Date.now() - 13 * MINUTE_MS, delay: MINUTE_MS });
  }

  let sent = 0;
  const producers = [
    repeat(1500, signal, () =>
      emails.add(
        oneOf(['order-confirmation', 'shipping-notice', 'review-request']),
        { orderId: orderNumber(), locale: oneOf(['en', 'zh-CN']) },
        { delay: oneOf([0, 0, randomInt(3000, 90_000)]), attempts: 4, backoff: 3000 },
      ),
    ),
    repeat(20_000, signal, () => orders.addBulk([unpaidOrder(orderNumber(), 30 * MINUTE_MS)])),
    repeat(2500, signal, () =>
      webhooks.add(
        'order.paid',
        { orderId: orderNumber(), endpoint: ENDPOINTS[sent++ % ENDPOINTS.length] },
        { attempts: 2, backoff: 2000 },
      ),
    ),
  ];

  return async () => {
    await Promise.all([...producers, ...workers.map((worker) => worker.close())]);
    await Promise.all([emails, orders, webhooks, reports, archive].map((queue) => queue.close()));
  };
}
