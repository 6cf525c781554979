import type { Bytes } from '@/server/bytes';
import type { RedisNode } from '../../node';
import { numberOf } from '../../replies';
import { objectOf } from './job-fields';

const MAX_OPTIONS_BYTES = 16 * 1024;

/** Knows since when the job at the front of a queue has waited, and reads each such job once. */
export class WaitingAge {
  private front: { id: Bytes; since: number | null } | undefined;

  constructor(
    private readonly node: () => RedisNode,
    private readonly queue: Bytes,
  ) {}

  async since(id: Bytes | undefined, now: number): Promise<number | null> {
    const front =
      id === undefined ? undefined : id === this.front?.id ? this.front : { id, since: await this.read(id, now) };
    this.front = front;
    return front?.since ?? null;
  }

  /** A job's own delay is not waiting, and once it has passed only its options still tell of it. */
  private async read(id: Bytes, now: number): Promise<number | null> {
    const key = `${this.queue}:${id}`;
    const [added = null, size] = (
      await this.node().batch([
        ['HGET', key, 'timestamp'],
        ['HSTRLEN', key, 'opts'],
      ])
    ).map(numberOf);
    if (added === null || added <= 0 || (size ?? 0) > MAX_OPTIONS_BYTES) return null;
    const options = objectOf(String(await this.node().tolerate(['HGET', key, 'opts'])));
    const dueAt = added + Math.max(Number(options?.delay) || 0, 0);
    // Nothing records when a job was delivered early, so this counts from when it was seen waiting.
    return Math.min(dueAt, now);
  }
}
