import type { FoundJobs } from '@/lib/schemas/job-finder';
import { chunksOf } from '../chunks';
import { Refusal } from '../refusal';
import type { TrackedQueue } from './queue-index';

const MOST_FOUND = 8;
const QUEUES_AT_ONCE = 20;

/** Asks each queue for one id. Plain messages have no id of their own, and finding ours would take a scan. */
export async function findJobs(all: readonly TrackedQueue[], text: string, signal: AbortSignal): Promise<FoundJobs> {
  const queues = text ? all.filter(({ handle }) => handle.inspector) : [];
  const named = queues.filter(({ reading }) => text.startsWith(`${reading.name} `));
  const asks = [
    ...named.map((queue) => ({ queue, id: text.slice(queue.reading.name.length + 1) })),
    ...queues.sort((a, b) => a.reading.name.localeCompare(b.reading.name)).map((queue) => ({ queue, id: text })),
  ];

  const items: FoundJobs['items'] = [];
  const unanswered = new Set<TrackedQueue>();
  const ask = async ({ queue, id }: (typeof asks)[number]): Promise<FoundJobs['items']> => {
    try {
      const [job] = await queue.handle.read([id]);
      return job ? [{ id, name: job.name, state: job.state, queue: queue.reading.name, queueId: queue.id }] : [];
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      unanswered.add(queue);
      return [];
    }
  };
  for (const chunk of chunksOf(asks, QUEUES_AT_ONCE)) {
    if (signal.aborted || items.length > MOST_FOUND) break;
    items.push(...(await Promise.all(chunk.map(ask))).flat());
  }
  return { items: items.slice(0, MOST_FOUND), more: items.length > MOST_FOUND, unanswered: unanswered.size };
}
