import { randomInt } from 'node:crypto';
import { type FlowJob, FlowProducer, type Job, Queue, type QueueBaseOptions, Worker } from 'bullmq';
import { pause, repeat } from '../repeat';
import { KEPT_EVENTS, KEPT_JOBS } from './limits';

const REGIONS = ['emea', 'apac', 'americas'];
const PAGES = 8;

/** A flow across two queues, whose jobs report progress, write logs and return results. Returns what closes it. */
export function startFlowTraffic(options: QueueBaseOptions, signal: AbortSignal): () => Promise<unknown> {
  const renderPages = async (job: Job): Promise<object> => {
    for (let page = 1; page <= PAGES; page += 1) {
      await pause(randomInt(400, 1600), signal);
      if (randomInt(25) === 0) throw new Error(`The font server did not answer for page ${page}`);
      await job.log(`Rendered page ${page} of ${PAGES}`);
      await job.updateProgress((100 * page) / PAGES);
    }
    return { file: `${job.data.region}.pdf`, bytes: randomInt(80_000, 900_000) };
  };
  const bundle = async (job: Job): Promise<object> => ({ files: Object.values(await job.getChildrenValues()) });
  const workers = [
    new Worker('statement-pages', renderPages, { ...options, name: 'renderer-1' }),
    new Worker('statements', bundle, { ...options, name: 'bundler-1' }),
  ];

  // Only a Queue writes its version, by which Lockwatch knows that it may write.
  const queues = workers.map(({ name }) => new Queue(name, { ...options, streams: KEPT_EVENTS }));
  const flows = new FlowProducer(options);
  const children = REGIONS.map(
    (region): FlowJob => ({
      name: `render-${region}`,
      queueName: 'statement-pages',
      data: { region },
      opts: { ...KEPT_JOBS, attempts: 3, backoff: { type: 'exponential', delay: 2000 }, failParentOnFailure: true },
    }),
  );
  const producer = repeat(40_000, signal, () =>
    flows.add({
      name: 'bundle-statements',
      queueName: 'statements',
      data: { format: 'zip' },
      opts: KEPT_JOBS,
      children,
    }),
  );

  return async () => {
    await Promise.all([producer, ...[...workers, ...queues].map((each) => each.close())]);
    await flows.close();
  };
}
