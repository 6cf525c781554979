import { obliterate } from 'bullmq/dist/cjs/scripts/obliterate-2.js';
import { pause } from 'bullmq/dist/cjs/scripts/pause-7.js';
import { toInstant } from '@/lib/instant';
import type { QueueLimits, QueueSetup } from '@/lib/schemas/queue-controls';
import { type Bytes, readable } from '@/server/bytes';
import { Refusal } from '@/server/refusal';
import type { QueueControls } from '../../../queue-controls';
import type { RedisNode } from '../../node';
import { itemsOf, numberOf } from '../../replies';
import type { Script } from '../../script';
import { paceLongWork } from '../ranges';
import { forEachJob } from './scripts';
import { listWorkers } from './workers';
import { runForJobs } from './writer';

const JOBS_PER_OBLITERATION = 200;

/** Version 5 keeps a paused queue's jobs in a list of their own, and its resume would drop any left in the usual one. */
const PAUSE = forEachJob(
  pause,
  `if job.onlyIfIdle and redis.call('LLEN', prefix .. 'active') > 0 then return 'running' end
   library(keys('wait', 'paused', 'meta', 'prioritized', 'events', 'delayed', 'marker'), { 'paused', '1' })
   if major < 6 and redis.call('EXISTS', prefix .. 'wait') == 1 then redis.call('RENAMENX', prefix .. 'wait', prefix .. 'paused') end
   return 'done'`,
);

/** Version 6's script suits both, since it merges the two lists. It returns how many jobs are still to be moved. */
const RESUME = forEachJob(
  pause,
  `return library(keys('paused', 'wait', 'meta', 'prioritized', 'events', 'delayed', 'marker'), { 'resumed', job.announce })`,
);

const SET_LIMITS = forEachJob(
  null,
  `for _, field in ipairs({ 'concurrency', 'max', 'duration' }) do
     if job[field] then redis.call('HSET', prefix .. 'meta', field, job[field]) else redis.call('HDEL', prefix .. 'meta', field) end
   end
   -- Workers that were held back would otherwise sleep on.
   if not meta[1] then redis.call('ZADD', prefix .. 'marker', 0, '0') end
   return 'done'`,
);

const END_RATE_WINDOW = forEachJob(null, `redis.call('DEL', prefix .. 'limiter') return 'done'`);

const OBLITERATE = forEachJob(
  obliterate,
  `return library({ prefix .. 'meta', prefix }, { '${JOBS_PER_OBLITERATION}', '' })`,
);

export class BullmqControls implements QueueControls {
  constructor(
    private readonly node: () => RedisNode,
    private readonly key: Bytes,
    private readonly db: number,
  ) {}

  async setup(): Promise<QueueSetup> {
    const node = this.node();
    const [meta, windowMs, workers] = await Promise.all([
      node.call('HMGET', `${this.key}:meta`, 'version', 'opts.maxLenEvents', 'concurrency', 'max', 'duration'),
      node.call('PTTL', `${this.key}:limiter`),
      listWorkers(node, this.db, this.key),
    ]);
    const [version, ...figures] = itemsOf<Bytes | null>(meta);
    const [maxEvents = null, concurrency = null, max, durationMs] = figures.map(numberOf);
    return {
      version: version ? readable(version) : null,
      maxEvents,
      concurrency,
      rateLimit: max && durationMs ? { max, durationMs } : null,
      rateWindowEndsAt: Number(windowMs) > 0 ? toInstant(Date.now() + Number(windowMs)) : null,
      workers,
    };
  }

  async setPaused(paused: boolean): Promise<void> {
    if (paused) return void (await this.run(PAUSE, {}));
    for (let announce = '1'; await this.run(RESUME, { announce }); announce = '0');
  }

  async setLimits({ concurrency, rateLimit }: QueueLimits): Promise<void> {
    await this.run(SET_LIMITS, {
      concurrency: concurrency ?? undefined,
      max: rateLimit?.max,
      duration: rateLimit?.durationMs,
    });
  }

  async endRateWindow(): Promise<void> {
    await this.run(END_RATE_WINDOW, {});
  }

  async *obliterate(): AsyncGenerator<void> {
    if ((await this.run(PAUSE, { onlyIfIdle: true })) === 'running') {
      throw new Refusal(
        409,
        'not-possible',
        'Jobs are still running. Pause the queue, and wait until they have finished.',
      );
    }
    for (let code = 1; code === 1; yield) {
      code = Number(await paceLongWork(this.node(), () => this.run(OBLITERATE, {})));
      if (code < 0) throw new Refusal(409, 'stopped', 'Someone resumed the queue, so it was left as it now is.');
    }
  }

  private async run(script: Script, item: object): Promise<string | number | undefined> {
    return (await runForJobs<string | number>(this.node(), this.key, script, [item], Date.now()))[0];
  }
}
