import { type Bytes, bytesOf } from '@/server/bytes';
import { chunksOf } from '@/server/chunks';
import type { JobInspector } from '../../../job-inspector';
import type { QueueControls } from '../../../queue-controls';
import type { QueueSchedulers } from '../../../queue-schedulers';
import type {
  BulkWork,
  ChangeResult,
  JobLog,
  MessageChange,
  MessageFilter,
  MessagePage,
  NewMessage,
  QueueHandle,
  StoredMessage,
  WalkStep,
  Wanted,
} from '../../../queue-source';
import type { RedisNode } from '../../node';
import type { Command } from '../../replies';
import type { Topology } from '../../topology';
import { type Entry, paceLongWork, readAll } from '../ranges';
import { BullmqControls } from './controls';
import { MAX_FIELD_BYTES, PREVIEW_BYTES } from './hash-fields';
import { BullmqInspector } from './inspector';
import { BullmqJobLog } from './job-log';
import { bareJob, type JobRef, locateJobs, readErrors, readJobs } from './jobs';
import { SCORE_STEP } from './keys';
import { jobRange } from './range';
import { BullmqSchedulers } from './schedulers';
import { siftJobs, skipJobs } from './search';
import { addJobs, changeJobs } from './writer';

const JOBS_PER_READ = 150;
const JOBS_PER_STEP = 500;

export class BullmqQueue implements QueueHandle {
  readonly codec = 'json';
  readonly jobLog: JobLog;
  readonly inspector: JobInspector;
  readonly controls: QueueControls;
  readonly schedulers: QueueSchedulers;

  constructor(
    private readonly topology: Topology,
    private readonly key: Bytes,
  ) {
    this.inspector = new BullmqInspector(topology, key);
    this.jobLog = new BullmqJobLog(() => this.node, key);
    this.controls = new BullmqControls(() => this.node, key, topology.db);
    this.schedulers = new BullmqSchedulers(() => this.node, key);
  }

  private get node(): RedisNode {
    return this.topology.nodeFor(`${this.key}:meta`);
  }

  async page(
    filter: MessageFilter,
    { cursor, offset, limit }: { cursor?: string; offset: number; limit: number },
  ): Promise<MessagePage> {
    const { entries, total, nextCursor } = await jobRange(this.node, this.key, filter).stretch(cursor, offset, limit);
    return { messages: await this.readRefs(refsOf(entries, filter), PREVIEW_BYTES), total, nextCursor };
  }

  walk(filter: MessageFilter, cursor: string | undefined, wanted: Wanted): Promise<WalkStep> {
    const { node, key } = this;
    return paceLongWork(node, async () => {
      const skipped =
        typeof wanted === 'object' &&
        (await skipJobs(node, key, filter, { cursor, count: JOBS_PER_STEP, texts: wanted.anyOf }));
      if (skipped) return { ...skipped, messages: [] };
      const { entries, ...place } = await jobRange(node, key, filter).stretch(cursor, 0, JOBS_PER_STEP);
      const refs = refsOf(entries, filter);
      if (wanted === 'ids') return { ...place, messages: refs.map(bareJob) };
      if (wanted === 'errors') return { ...place, messages: await readErrors(node, key, refs) };
      const likely = wanted === 'whole' ? refs : await siftJobs(node, key, refs, wanted.anyOf);
      return { ...place, messages: await this.readRefs(likely, MAX_FIELD_BYTES) };
    });
  }

  async read(ids: readonly string[]): Promise<(StoredMessage | undefined)[]> {
    const refs: JobRef[] = [];
    for (const chunk of chunksOf(ids.map(bytesOf), JOBS_PER_READ))
      refs.push(...(await locateJobs(this.node, this.key, chunk)));
    const jobs = new Map((await this.readRefs(refs, MAX_FIELD_BYTES, true)).map((job) => [job.id, job]));
    return ids.map((id) => jobs.get(id));
  }

  async countDue(edges: readonly number[]): Promise<number[]> {
    const counts = edges
      .slice(1)
      .map(
        (end, index): Command => [
          'ZCOUNT',
          `${this.key}:delayed`,
          (edges[index] ?? 0) * SCORE_STEP,
          `(${end * SCORE_STEP}`,
        ],
      );
    return (await readAll(this.node, counts)).map(Number);
  }

  add(messages: readonly NewMessage[]): Promise<{ id: string; added: boolean }[]> {
    return addJobs(this.node, this.key, messages);
  }

  paced<Result>(batch: () => Promise<Result>): Promise<Result> {
    return paceLongWork(this.node, batch);
  }

  /** A waiting job is sought from the newest end. A change of priority seeks from the oldest, and must keep the order. */
  async inCheapestOrder(ids: string[], { state, action }: BulkWork): Promise<string[]> {
    return state === 'waiting' && action !== 'prioritize' ? ids.toReversed() : ids;
  }

  change(changes: readonly MessageChange[]): Promise<ChangeResult[]> {
    return changeJobs(this.node, this.key, changes);
  }

  private async readRefs(refs: JobRef[], keep: number, withOptions = false): Promise<StoredMessage[]> {
    const jobs: StoredMessage[] = [];
    for (const chunk of chunksOf(refs, JOBS_PER_READ))
      jobs.push(...(await readJobs(this.node, this.key, chunk, keep, withOptions)));
    return jobs;
  }
}

function refsOf(entries: Entry[], { state }: MessageFilter): JobRef[] {
  return entries.map(({ member, score }) => ({ id: member, state, score }));
}
