import { type Bytes, bytesOf, readable, textOf } from '@/server/bytes';
import { pause } from '@/server/repeat';
import type { FinishedBatch, FinishedJob, JobLog } from '../../../queue-source';
import type { RedisNode } from '../../node';
import { isFlatOut, Pacer, SHARE } from '../../pacer';
import { type Command, itemsOf, numberOf, pairsOf, type Reply } from '../../replies';
import { cut, readField } from './hash-fields';
import { amountOf } from './job-fields';
import { JobTraces } from './job-traces';
import { jobRange } from './range';

const MAX_ERROR_BYTES = 4096;
const PAYLOAD_BYTES = 1024;
/** A larger payload is not worth bringing over for its first kilobyte. */
const LARGEST_PAYLOAD_READ = 32 * 1024;
const MOST_EVENTS = 1000;
/** Events carry whole return values, so a read is sized by how large the last ones were. */
const BYTES_PER_READ = 512 * 1024;
const RETAINED_PER_PAGE = 200;
const STAND_BACK_MS = 100;
const UNKNOWN_NAME = '';
/** Events bear the server's time, and hashes the worker's. */
const CLOCK_SLACK_MS = 1000;

interface JobEvent {
  id: string;
  at: number;
  fields: Record<string, Bytes | undefined>;
}

/** Reads finished jobs from a queue's event stream, with no consumer group and so no write. */
export class BullmqJobLog implements JobLog {
  private readonly traces = new JobTraces();
  private eventsPerRead = 20;

  constructor(
    private readonly node: () => RedisNode,
    private readonly queue: Bytes,
  ) {}

  async after(position: string | null): Promise<FinishedBatch> {
    const count = this.eventsPerRead;
    const events = await this.readEvents(position, count);
    const [first] = events;
    // The read starts at the last event seen. If that has been trimmed, others may have gone with it.
    const gap = position && first && first.id !== position ? { from: timeOf(position), to: first.at } : undefined;
    if (gap) this.traces.forgetAll();

    const jobs = events.flatMap((event) => (event.id === position ? [] : this.follow(event)));
    await this.fillFromHashes(jobs.filter((job) => job.name === UNKNOWN_NAME || job.attempts === null));
    await this.notePayloads(events, jobs);
    return { jobs, gap, position: events.at(-1)?.id ?? position, more: events.length === count };
  }

  async *retained(since: number): AsyncGenerator<FinishedJob[]> {
    const node = this.node();
    const pacer = new Pacer(node, SHARE.backfill);
    for (const outcome of ['failed', 'completed'] as const) {
      const range = jobRange(node, this.queue, { state: outcome });
      let cursor: string | undefined;
      do {
        // An empty page lets the caller keep up with the events meanwhile.
        while (isFlatOut(node)) yield await pause(STAND_BACK_MS, node.signal).then(() => []);
        const { entries, nextCursor } = await range.stretch(cursor, 0, RETAINED_PER_PAGE);
        const recent = entries.filter(({ score }) => Number(score) >= since);
        const jobs = recent.map(
          ({ member: id, score }): FinishedJob => ({
            id: textOf(id),
            name: UNKNOWN_NAME,
            outcome,
            startedAt: null,
            endedAt: Math.round(Number(score)),
            waitMs: null,
            attempts: null,
            payload: null,
            error: null,
          }),
        );
        await pacer.run(() => Promise.all([this.fillFromHashes(jobs), this.notePayloads([], jobs)]));
        if (jobs.length) yield jobs;
        cursor = (recent.length === RETAINED_PER_PAGE && nextCursor) || undefined;
      } while (cursor);
    }
  }

  private async readEvents(position: string | null, count: number): Promise<JobEvent[]> {
    const reply = await this.node().call('XRANGE', `${this.queue}:events`, position ?? '-', '+', 'COUNT', count);
    let bytes = 1;
    const events = itemsOf<Reply>(reply).map((entry): JobEvent => {
      const [id, flat] = itemsOf<Reply>(entry);
      const fields: JobEvent['fields'] = {};
      for (const [name, value] of pairsOf(flat)) {
        fields[name] = value;
        bytes += name.length + value.length;
      }
      return { id: String(id), at: timeOf(String(id)), fields };
    });
    const affordable = Math.floor((BYTES_PER_READ * Math.max(events.length, 1)) / bytes);
    this.eventsPerRead = Math.max(2, Math.min(affordable, 4 * count, MOST_EVENTS));
    return events;
  }

  private follow({ at, fields: { event, jobId, name, delay, failedReason } }: JobEvent): FinishedJob[] {
    if (jobId === undefined) return [];
    const { traces } = this;
    if (event === 'added') {
      traces.begin(jobId, { name, starts: 0 });
    } else if (event === 'delayed') {
      Object.assign(traces.open(jobId), { readyAt: numberOf(delay) ?? undefined, delayed: true });
    } else if (event === 'waiting') {
      const trace = traces.open(jobId);
      // A delayed job's wait counts from its due time, though it only joins the waiting jobs when a worker is free.
      trace.readyAt = trace.delayed ? Math.min(trace.readyAt ?? at, at) : at;
      trace.delayed = false;
    } else if (event === 'active') {
      const trace = traces.open(jobId);
      trace.startedAt = at;
      if (trace.starts !== undefined) trace.starts += 1;
    }
    if (event === 'removed') traces.forget(jobId);
    if (event !== 'completed' && event !== 'failed') return [];

    const trace = traces.get(jobId);
    if (event === 'completed') traces.forget(jobId);
    const { startedAt = null, readyAt, starts = null, payload } = trace ?? {};
    return [
      {
        id: textOf(jobId),
        name: readable(trace?.name ?? UNKNOWN_NAME),
        outcome: event,
        startedAt,
        endedAt: at,
        waitMs: startedAt === null || readyAt === undefined ? null : Math.max(Math.round(startedAt - readyAt), 0),
        attempts: starts,
        error: event === 'failed' ? textOf(cut(failedReason, MAX_ERROR_BYTES)) : null,
        payload: payload === undefined ? null : textOf(payload),
      },
    ];
  }

  /** Events carry no payload, and a job may be removed as it ends. So each is read as soon as it can run. */
  private async notePayloads(events: JobEvent[], finished: FinishedJob[]): Promise<void> {
    const node = this.node();
    const ready = events.flatMap(({ fields: { event, jobId = '' } }) => {
      const trace = (event === 'waiting' || event === 'active') && this.traces.get(jobId);
      return trace && trace.payload === undefined ? jobId : [];
    });
    const lacking = finished.filter(({ payload }) => payload === null);
    const ids = [...new Set([...ready, ...lacking.map(({ id }) => bytesOf(id))])];
    const keys = ids.map((id) => `${this.queue}:${id}`);
    const texts = await readField(node, keys, 'data', PAYLOAD_BYTES, LARGEST_PAYLOAD_READ);
    // Copied, since a slice would keep the whole reply in memory.
    const payloads = new Map(texts.map((payload, index) => [ids[index], structuredClone(payload)]));
    for (const id of ready) this.traces.notePayload(id, payloads.get(id) || undefined);
    for (const job of lacking) job.payload = textOf(payloads.get(bytesOf(job.id)) ?? '') || null;
  }

  /** Fills in what the events did not say, from the jobs that still exist. */
  private async fillFromHashes(jobs: FinishedJob[]): Promise<void> {
    const node = this.node();
    const keyOf = ({ id }: FinishedJob): Bytes => `${this.queue}:${bytesOf(id)}`;
    const unexplained = jobs.filter(({ outcome, error }) => outcome === 'failed' && error === null);
    const [replies, errors] = await Promise.all([
      node.batch(jobs.map((job): Command => ['HMGET', keyOf(job), 'name', 'processedOn', 'atm', 'attemptsMade'])),
      readField(node, unexplained.map(keyOf), 'failedReason', MAX_ERROR_BYTES),
    ]);
    for (const [index, job] of unexplained.entries()) job.error = textOf(errors[index] ?? '') || null;

    for (const [index, job] of jobs.entries()) {
      const [name, processedOn, attempts, olderAttempts] = itemsOf<Bytes | null>(replies[index]);
      const startedAt = amountOf(processedOn);
      job.name ||= readable(name ?? UNKNOWN_NAME);
      // A later start means that the job was retried since, and the hash now tells of that run.
      if (startedAt === null || startedAt > job.endedAt + CLOCK_SLACK_MS) continue;
      job.startedAt ??= Math.min(Math.round(startedAt), job.endedAt);
      job.attempts ??= amountOf(attempts ?? olderAttempts);
    }
  }
}

function timeOf(eventId: string): number {
  return Number.parseInt(eventId, 10);
}
