import { type RunReading, withUnseenEnd } from '../../../task-source';
import { keyOf } from '../scheduler-store';
import type { Cluster } from './cluster';
import { type FiredRow, isExtra, type TriggerName, type TriggerRow, timeOf, triggerKeyOf } from './rows';
import { hasOneRunLeft, isCatchingUp } from './timing';
import type { TriggerRead } from './trigger-cache';

interface Look {
  at: number;
  changes: TriggerRead['changes'];
  /** Read after the triggers, so a firing that they show is either here or over. */
  fired: FiredRow[];
}

interface Surroundings {
  cluster: Cluster;
  triggerOf(name: TriggerName): TriggerRow | undefined;
  taskOf(name: TriggerName): Pick<RunReading, 'taskKey' | 'taskName'>;
}

/** Over a longer time without a look, a trigger that has gone is as likely to have been cancelled as fired. */
const MAX_GAP_MS = 30_000;

/** Quartz keeps no history, so runs are pieced together from successive looks at its tables. */
export class RunTracker {
  /** The runs that have a fired row, by that row. */
  private underWay = new Map<string, { row: FiredRow; run: RunReading }>();
  /** The last planned time that was reported for each trigger. */
  private readonly reported = new Map<string, number>();
  private lookedAt?: number;

  constructor(
    private readonly surroundings: Surroundings,
    /** Those that an earlier process left open. */
    private inherited: RunReading[],
  ) {}

  /** The runs that have started or ended since the last look. */
  runsOf({ at, changes, fired }: Look): RunReading[] {
    const wereRunning = [...this.underWay.values()].map(({ row }) => row);
    const runs = this.followFired(fired);
    for (const { before, now } of changes) {
      const run = now ? this.passedUnseen(now, before) : before && this.firedAndDeleted(before, at);
      if (run) runs.push(run);
    }
    for (const name of [...wereRunning, ...changes.flatMap(({ before, now }) => (now ? [] : (before ?? [])))])
      if (!this.surroundings.triggerOf(name)) this.reported.delete(triggerKeyOf(name));
    const abandoned = this.inherited.map(withUnseenEnd);
    [this.inherited, this.lookedAt] = [[], at];
    return [...abandoned, ...runs];
  }

  private followFired(fired: FiredRow[]): RunReading[] {
    const { cluster } = this.surroundings;
    const runs: RunReading[] = [];
    const gone = this.underWay;
    this.underWay = new Map();
    for (const row of fired) {
      const key = keyOf(row.sched_name, row.entry_id);
      const known = gone.get(key)?.run;
      let run = known ?? this.started(row);
      if (run.endedAt === null && cluster.hasDied(row)) run = this.ended(run, 'unknown');
      if (run !== known) runs.push(run);
      this.underWay.set(key, { row, run });
      gone.delete(key);
    }
    for (const { row, run } of gone.values())
      if (run.endedAt === null) runs.push(this.ended(run, cluster.hasDied(row) ? 'unknown' : 'ran'));
    return runs;
  }

  private started(row: FiredRow): RunReading {
    const [plannedAt, startedAt, host] = [Number(row.sched_time), Number(row.fired_time), row.instance_name];
    const trigger = this.surroundings.triggerOf(row);
    const run = this.runOf(row, plannedAt, trigger);
    // One planned time fired twice, as when schedulers that are not clustered share their tables.
    if (this.reported.get(triggerKeyOf(row)) === plannedAt) run.id += `/${row.entry_id}`;
    this.reported.set(triggerKeyOf(row), plannedAt);
    const resumed = this.inherited.find(({ id, taskKey }) => id === run.id && (run.extra || taskKey === run.taskKey));
    this.inherited = this.inherited.filter((each) => each !== resumed);
    return resumed ?? { ...run, startedAt, endedAt: null, outcome: 'running', host };
  }

  /** At the last look that found it running. */
  private ended(run: RunReading, outcome: RunReading['outcome']): RunReading {
    return { ...run, endedAt: Math.max(run.startedAt, this.lookedAt ?? 0), outcome };
  }

  private passedUnseen(trigger: TriggerRow, before?: TriggerRow): RunReading | undefined {
    const plannedAt = timeOf(trigger.prev_fire_time);
    if (plannedAt === null || trigger.prev_fire_time === before?.prev_fire_time) return undefined;
    const run = this.unseen(trigger, plannedAt, before);
    const couldNotStart = before && before.trigger_state !== 'ERROR' && trigger.trigger_state === 'ERROR';
    return run && couldNotStart ? { ...run, outcome: 'failed', error: 'Quartz could not start the job.' } : run;
  }

  private firedAndDeleted(trigger: TriggerRow, at: number): RunReading | undefined {
    const plannedAt = timeOf(trigger.next_fire_time);
    const nodes = this.surroundings.cluster.nodesOf(trigger.sched_name);
    const couldFire =
      ['WAITING', 'ACQUIRED', 'BLOCKED'].includes(trigger.trigger_state) &&
      (!nodes.length || nodes.some(({ state }) => state === 'alive'));
    const wasDue = plannedAt !== null && plannedAt <= Date.now() && at - (this.lookedAt ?? 0) < MAX_GAP_MS;
    return couldFire && wasDue && hasOneRunLeft(trigger) ? this.unseen(trigger, plannedAt, trigger) : undefined;
  }

  private unseen(trigger: TriggerRow, plannedAt: number, before?: TriggerRow): RunReading | undefined {
    const key = triggerKeyOf(trigger);
    if (plannedAt <= (this.reported.get(key) ?? 0)) return undefined;
    this.reported.set(key, plannedAt);
    // A trigger that was overdue at the last look fired after that look.
    const wasOverdue = (timeOf(before?.next_fire_time ?? null) ?? Infinity) <= (this.lookedAt ?? 0);
    const startedAt = Math.max(plannedAt, wasOverdue ? (this.lookedAt ?? 0) : 0);
    return { ...this.runOf(trigger, plannedAt, trigger), startedAt, endedAt: startedAt, outcome: 'ran' };
  }

  private runOf(
    name: TriggerName,
    plannedAt: number,
    trigger?: TriggerRow,
  ): Omit<RunReading, 'startedAt' | 'endedAt' | 'outcome'> {
    const task = this.surroundings.taskOf(name);
    if (isExtra(name)) return { ...task, id: name.trigger_name, extra: true };
    const id = String(plannedAt);
    return trigger && isCatchingUp(trigger, plannedAt)
      ? { ...task, id, catchingUp: true }
      : { ...task, id, scheduledAt: plannedAt };
  }
}
