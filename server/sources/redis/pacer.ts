import { performance } from 'node:perf_hooks';
import { pause } from '@/server/repeat';
import type { RedisNode } from './node';

/** Shares of one core of the watched server. Those of a settled server, from `scans` on, add up to less than 2%. */
export const SHARE = {
  catchingUp: 0.15,
  longWork: 0.2,
  backfill: 0.04,
  reportedQueues: 0.02,
  scans: 0.007,
  rereads: 0.004,
  queues: 0.004,
  extras: 0.002,
} as const;

const SHORTEST_REST_MS = 5;
const USUAL_CALL_MS = 1;
/** One call that met a frozen server must not cost an hour's rest. */
const LONGEST_CALL_MS = 50;
/** A call this many times slower than the quickest of the last few met a stall, which was not its own work. */
const STALL_FACTOR = 5;
const FLAT_OUT_LINGERS_MS = 150;

const flatOutAt = new WeakMap<RedisNode, number>();

/** Someone is waiting for a scan or a search, and work that nobody waits for should keep out of its way. */
export function isFlatOut(node: RedisNode): boolean {
  return Date.now() - (flatOutAt.get(node) ?? 0) < FLAT_OUT_LINGERS_MS;
}

/** Keeps a series of calls within a share of the server's time, by resting in proportion to what each took. */
export class Pacer {
  /** When the calls so far will have been made up for. */
  private freeAt = 0;
  private recentMs: number[] = [];

  constructor(
    private readonly node: RedisNode,
    private readonly share: number,
    /** How much of the server's time it may take without a rest. */
    private creditMs = 0,
  ) {}

  async run<Result>(call: () => Promise<Result>): Promise<Result> {
    const { node } = this;
    const restMs = this.freeAt - performance.now();
    if (restMs >= SHORTEST_REST_MS) await pause(restMs, node.signal);
    const [startedAt, idleBefore, tripsBefore] = [performance.now(), performance.nodeTiming.idleTime, node.roundTrips];
    const result = await call();
    const networkMs = Math.max(node.roundTrips - tripsBefore, 1) * node.roundTripMs;
    // Time spent on the reply here is no load on the server. But a busy process never idles, hence the floor.
    const waitedMs = Math.max(
      performance.nodeTiming.idleTime - idleBefore - networkMs,
      Math.min(performance.now() - startedAt - networkMs, USUAL_CALL_MS),
    );
    const workMs = this.withoutStall(Math.min(Math.max(waitedMs, 0), LONGEST_CALL_MS));
    if (this.creditMs > 0) {
      this.creditMs -= workMs;
      flatOutAt.set(node, Date.now());
    } else this.freeAt = Math.max(this.freeAt, startedAt) + workMs / this.share;
    return result;
  }

  private withoutStall(tookMs: number): number {
    this.recentMs = [...this.recentMs.slice(-3), tookMs];
    const usualMs = this.recentMs.length > 3 ? Math.max(Math.min(...this.recentMs), USUAL_CALL_MS) : USUAL_CALL_MS;
    return Math.min(tookMs, STALL_FACTOR * usualMs);
  }
}
