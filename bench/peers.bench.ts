import { randomInt } from 'node:crypto';
import { setTimeout } from 'node:timers/promises';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { eventually } from '../tests/support/api';
import { cleanup, fileCleanup } from '../tests/support/lockwatch';
import { startRedis, type TestRedis } from '../tests/support/redis';
import { openCold, startBrowser, untilShown } from './browser';
import { DELAYED, FIRST_ORDER, fillLocks, fillQueues, QUEUES } from './data';
import { p95InTurn, percentile, read } from './load';
import { bullBoardPaths, queueDashPaths, startCommander, startDashboard } from './peer-servers';
import { printScores, score, scoreAmong } from './scoreboard';
import { unrelatedSets } from './sets';
import { medianMs, memoryMbOf, millisecondsOf, redisCpuPercent, serve, slowestP99Ms } from './support';

const ROWS = 40;
const QUEUEDASH_POLL_MS = 2000;
const ADMIN = { email: 'admin@example.com', password: 'a long admin password' };

let redis: TestRedis;
let lockwatch: Awaited<ReturnType<typeof serve>>;
let [bullBoard, queueDash]: Awaited<ReturnType<typeof startDashboard>>[] = [];
/** A browser's login, which is what a page's requests carry. */
let cookie: string;
let commanderMs: number;
let twin: TestRedis;
let unwatchedSets: number;

const ours = (path: string) => ({ url: `${lockwatch.url}/api/v1${path}`, headers: { cookie } });
const messagesOf = async (queue: string) => `/queues/${(await lockwatch.api.queue(queue)).id}/messages`;
const namedLocksListed = () =>
  eventually(
    'the locks',
    () => lockwatch.api.get('/locks?limit=1'),
    ({ total }) => total >= 8000,
    300_000,
  );
/** The machine's speed drifts, so SETs are timed in turns with the same on a Redis that is never watched. */
const setsAgainstTwin = async (forMs: number) => {
  let [ownMs, twinMs] = [0, 0];
  while (ownMs + twinMs < forMs) {
    ownMs += await millisecondsOf(() => unrelatedSets(redis.port, 30_000));
    twinMs += await millisecondsOf(() => unrelatedSets(twin.port, 30_000));
  }
  return ownMs / twinMs;
};
const login = () => {
  const [name, value] = cookie.split('=');
  return {
    cookies: [
      { name, value, domain: '127.0.0.1', path: '/', expires: -1, httpOnly: true, secure: false, sameSite: 'Lax' },
    ],
    origins: [],
  };
};

beforeAll(async () => {
  redis = await startRedis(fileCleanup);
  await fillLocks(redis);
  await fillQueues(redis);
  const commander = await startCommander(fileCleanup, redis.port);
  const connection = await eventually(
    'redis-commander',
    async () => JSON.parse(`${await read({ url: `${commander.url}/connections` })}`).connections[0],
  );
  commanderMs = await medianMs(3, async () => {
    const { data } = JSON.parse(
      `${await read({ url: `${commander.url}/apiv2/keystree/${encodeURIComponent(connection.conId)}/lock:order:` })}`,
    );
    expect(data).toHaveLength(8000);
  });
  await commander.stop();
  twin = await startRedis(fileCleanup);
  unwatchedSets = await setsAgainstTwin(20_000);

  lockwatch = await serve(redis.url, undefined, fileCleanup);
  score(
    'First discovery of lock-named keys, ms',
    await millisecondsOf(namedLocksListed),
    'redis-commander',
    commanderMs,
    2,
  );
  await eventually(
    'a whole scan',
    () => lockwatch.api.source(),
    ({ state }) => state === 'live',
    600_000,
  );
  await lockwatch.api.post('/users', { ...ADMIN, role: 'admin' });
  cookie = (await lockwatch.api.post('/session', ADMIN)).headers.getSetCookie()[0].split(';')[0];
  const recorded = async () =>
    (await lockwatch.api.get('/job-chart?period=day')).summary.completed === 100_000 || setTimeout(1000);
  await eventually('the completed jobs in history', recorded, undefined, 600_000);
}, 1_800_000);
afterAll(printScores);

test('the cost to a settled Redis', async () => {
  await redis.client.config('RESETSTAT');
  const watchedCpu = await redisCpuPercent(redis.client, 20_000);
  const slowest = await slowestP99Ms(redis.client);
  // A burst narrows the change feed, as steady traffic would have long before.
  await unrelatedSets(redis.port, 100_000);
  await setTimeout(2000);
  const narrowedCpu = await redisCpuPercent(redis.client, 20_000);
  const watchedSets = await setsAgainstTwin(40_000);
  score('Redis CPU once settled, % of a core', watchedCpu, 'the limit', 2, 1);
  score('The same on a busy Redis, which is scanned', narrowedCpu, 'the limit', 2, 1);
  score('Slowest Redis command at p99, ms', slowest, 'the limit', 5, 1);
  score("Unrelated SETs, over a twin's time", watchedSets, 'unwatched', unwatchedSets, 0.95);
});

test('the lock list', async () => {
  score(
    'The lock list once running, ms',
    await medianMs(21, () => read(ours('/locks?limit=75'))),
    'redis-commander',
    commanderMs,
    50,
  );
  await lockwatch.stop();
  lockwatch = await serve(redis.url, lockwatch.dataDir, fileCleanup);
  score('All 8,000 after a restart, ms', await millisecondsOf(namedLocksListed), 'redis-commander', commanderMs, 50);
  await eventually(
    'a whole scan',
    () => lockwatch.api.source(),
    ({ state }) => state === 'live',
    600_000,
  );
  [bullBoard, queueDash] = [
    await startDashboard(fileCleanup, 'bull-board', redis.port, QUEUES),
    await startDashboard(fileCleanup, 'queuedash', redis.port, QUEUES),
  ];
});

test('the queue overview and pages of jobs', async () => {
  const overview = {
    Lockwatch: ours('/queues?limit=75'),
    'bull-board': { url: bullBoard.url + bullBoardPaths.overview },
    QueueDash: { url: queueDash.url + queueDashPaths.overview(QUEUES) },
  };
  scoreAmong('Queue overview, 1 viewer, p95 ms', await p95InTurn(overview, 1), 4);
  scoreAmong('Queue overview, 50 viewers, p95 ms', await p95InTurn(overview, 50), 10);
  for (const [which, offset] of [
    ['First', 0],
    ['Last', DELAYED - ROWS],
  ] as const) {
    const page = {
      Lockwatch: ours(`${await messagesOf('orders')}?limit=${ROWS}&offset=${offset}`),
      'bull-board': { url: bullBoard.url + bullBoardPaths.jobs('orders', offset, ROWS) },
      QueueDash: { url: queueDash.url + queueDashPaths.jobs('orders', offset, ROWS) },
    };
    for (const target of Object.values(page))
      expect(`${await read(target)}`.match(/payment-reminder/g)).toHaveLength(ROWS);
    for (const viewers of [1, 50])
      scoreAmong(`${which} page of jobs, ${viewers} viewing, p95 ms`, await p95InTurn(page, viewers), 2);
  }
  const [messages, anywhere] = [await messagesOf('orders'), () => ROWS * randomInt(DELAYED / ROWS)];
  const unread = {
    Lockwatch: () => ours(`${messages}?limit=${ROWS}&offset=${anywhere()}`),
    'bull-board': () => ({ url: bullBoard.url + bullBoardPaths.jobs('orders', anywhere(), ROWS) }),
    QueueDash: () => ({ url: queueDash.url + queueDashPaths.jobs('orders', anywhere(), ROWS) }),
  };
  for (const viewers of [1, 50])
    scoreAmong(`Another page each time, ${viewers} viewing, p95 ms`, await p95InTurn(unread, viewers), 2);
  score('Memory after that load, MB', memoryMbOf(lockwatch.pid), 'bull-board', memoryMbOf(bullBoard.pid), 1);
});

test('a search of 200,000 payloads', async () => {
  const [needle, messages] = [String(FIRST_ORDER + DELAYED - 1), await messagesOf('orders')];
  const walk = async (step: (start: number) => Promise<number>, size: number) => {
    let found = 0;
    for (let start = 0; start < DELAYED; start += size) found += await step(start);
    expect(found).toBe(1);
  };
  const search = async () => {
    const found = [];
    for (let cursor = ''; cursor !== null; ) {
      const page = await lockwatch.api.get(`${messages}?q=${needle}&cursor=${cursor}`);
      found.push(...page.items);
      cursor = page.nextCursor;
    }
    expect(found).toHaveLength(1);
  };
  const scan = `local found = 0
    for _, id in ipairs(redis.call('ZRANGE', 'bull:orders:delayed', ARGV[1], ARGV[1] + 999)) do
      if string.find(redis.call('HGET', 'bull:orders:' .. id, 'data'), ARGV[2], 1, true) then found = found + 1 end
    end
    return found`;
  const [searches, scans] = [[], []];
  for (let round = 0; round < 5; round += 1) {
    searches.push(await millisecondsOf(search));
    scans.push(await millisecondsOf(() => walk((start) => redis.client.eval(scan, 0, start, needle), 1000)));
    // Searches that follow closely share one budget.
    await setTimeout(1600);
  }
  const inPage = async (start) =>
    Number(
      (await read({ url: queueDash.url + queueDashPaths.jobs('orders', start, 100) })).includes(`"orderId":${needle}`),
    );
  score(
    'Search of 200,000 payloads, ms',
    percentile(searches, 0.5),
    "paging QueueDash's API",
    await millisecondsOf(() => walk(inPage, 100)),
    10,
  );
  score('The same search, ms', percentile(searches, 0.5), 'a bare Lua scan', percentile(scans, 0.5), 1 / 1.5);
});

test('Redis commands with 50 open overviews', async () => {
  const processed = async () => Number(/total_commands_processed:(\d+)/.exec(await redis.client.info('stats'))[1]);
  /** As a page does: reads the list again whenever the stream names it. */
  const view = async (signal) => {
    const { url, headers } = ours('/events');
    for await (const text of (await fetch(url, { headers, signal })).body.pipeThrough(new TextDecoderStream()))
      if (text.includes('queues')) await Promise.all([read(ours('/queues?limit=75')), read(ours('/overview'))]);
  };
  const queue = redis.queue('queue-1');
  const rateWith = async (viewers: number) => {
    const closing = new AbortController();
    const views = Array.from({ length: viewers }, () => view(closing.signal).catch(() => undefined));
    const [before, startedAt] = [await processed(), performance.now()];
    for (let change = 1; change <= 30; change += 1) {
      await queue.add('remind', {}, { delay: 3_600_000 });
      await setTimeout(startedAt + 500 * change - performance.now());
    }
    const rate = ((await processed()) - before) / 15;
    closing.abort();
    await Promise.all(views);
    return rate;
  };
  const one = await rateWith(1);
  score('Redis commands a second, 50 overviews', await rateWith(50), 'one overview', one, 1 / 1.1);
});

test('opening a queue in a browser, and a change reaching it', async () => {
  const browser = await startBrowser(cleanup);
  const open = {
    Lockwatch: async (queue) =>
      openCold(browser, `${lockwatch.url}/queues?queue=${(await lockwatch.api.queue(queue)).id}`, 'remind', login()),
    'bull-board': (queue) => openCold(browser, `${bullBoard.url}/queue/${queue}?status=delayed`, 'remind'),
  };
  const sizes = {};
  for (const [queue, measure] of [
    ['orders', 'Opening a queue until rows show, ms'],
    ['large', 'The same with a 5 MB job, ms'],
  ]) {
    const times = { Lockwatch: [], 'bull-board': [] };
    for (let round = 0; round < 5; round += 1) {
      for (const name of Object.keys(open)) {
        const opened = await open[name](queue);
        times[name].push(opened.ms);
        await opened.close();
        sizes[name] ??= await opened.scriptKb();
      }
    }
    score(measure, percentile(times.Lockwatch, 0.5), 'bull-board', percentile(times['bull-board'], 0.5), 2);
  }
  scoreAmong('Script loaded by then, gzipped kB', sizes, 1);

  // QueueDash's page comes from a CDN, so its API is polled at the page's interval, which spares it the drawing.
  const { page } = await open.Lockwatch('queue-0');
  const queue = redis.queue('queue-0');
  let change = 0;
  const timeChanges = async () => {
    const [pushed, polled] = [[], []];
    for (; pushed.length < 40; change += 1) {
      await setTimeout(randomInt(200, 900));
      const name = `change-${change}-made`;
      const shown = page.evaluate(untilShown, name);
      await setTimeout(20);
      const startedAt = performance.now();
      await queue.add(name, {}, { delay: 3_600_000 - 10_000 * change });
      await shown;
      pushed.push(performance.now() - startedAt);
      const nextPollMs = QUEUEDASH_POLL_MS - (startedAt % QUEUEDASH_POLL_MS);
      polled.push(
        nextPollMs +
          (await millisecondsOf(() => read({ url: queueDash.url + queueDashPaths.jobs('queue-0', 0, ROWS) }))),
      );
    }
    return [percentile(pushed, 0.95), percentile(polled, 0.95)];
  };
  const [pushedMs, polledMs] = await timeChanges();
  score('A change to the open page, p95 ms', pushedMs, 'QueueDash', polledMs, 10);
  score('The same change, p95 ms', pushedMs, 'the limit', 250, 1);
  await unrelatedSets(redis.port, 100_000);
  await setTimeout(2000);
  score('The same on a busy Redis, p95 ms', (await timeChanges())[0], 'the limit', 250, 1);
});
