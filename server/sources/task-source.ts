import type { Concern } from '@/lib/schemas/concerns';
import type { TaskFacts, TaskNode, TaskShard, TaskState, Timing } from '@/lib/schemas/task-parts';
import type { TaskDetail } from '@/lib/schemas/tasks';
import type { TaskAction, TaskKind } from '@/lib/task-kinds';

/** One scheduled task at one moment, as plain data. Its key is a byte string, one character a byte. */
export interface TaskReading {
  key: string;
  name: string;
  /** Its scheduler, namespace, executor or queue. */
  group?: string;
  kind: TaskKind;
  timing: Timing;
  state: TaskState;
  /** As the scheduler stores it, even if that is past. Null: none is planned. Left out: it stores none. */
  nextRunAt?: number | null;
  /** How long after its time a run may start under a healthy scheduler. By default 30 s. */
  graceMs?: number;
  /** A longer run is a concern. By default it is judged by the earlier runs. */
  expectedRunMs?: number;
  /** The longest run that could pass unreported: 0 where each leaves a trace, and Infinity where none is seen. */
  blindMs: number;
  /** The processes that can run it. */
  nodes: TaskNode[];
  shards?: TaskShard[];
  facts: TaskFacts;
  /** What only the source can see to be wrong. Missed, doubled, failed and long runs are judged from the runs. */
  concerns: Concern[];
  /** Those that make sense in its present state. */
  actions: TaskAction[];
  /** Why actions that it would otherwise have are left out. */
  obstacle?: 'no-admin';
  /** The key under which any other source may report its runs, which then stand in place of this source's own. */
  tracedAs?: string;
  lock?: TaskDetail['lock'];
  scheduler?: TaskDetail['scheduler'];
}

/** A run may be reported any number of times. The first report with an end is final. */
export interface RunReading {
  taskKey: string;
  /** History files it under this. The task itself need not be listed. */
  taskName: string;
  /** Unique within its task, and the same after a restart of Lockwatch. */
  id: string;
  /** The time that it was planned for, where the scheduler stores that. */
  scheduledAt?: number;
  startedAt: number;
  /** Null while it runs. */
  endedAt: number | null;
  /** `ran`: it ended, and nothing records how. `unknown`: it may not have ended, as when its process died. */
  outcome: 'running' | 'completed' | 'failed' | 'ran' | 'unknown';
  host?: string;
  /** Runs of different shards, or of a broadcast to different hosts, do not double each other. */
  shard?: string;
  /** Started by hand, by a retry, by a failover or by another task: it neither fills a planned time nor doubles one. */
  extra?: boolean;
  /** It stands for one or more times that the scheduler had missed. It may fill one, and doubles none. */
  catchingUp?: boolean;
  error?: string;
}

export interface TaskHandle {
  /**
   * Does it if the task is still in the state that it was read in, and otherwise throws the refusal `changed` or `gone`.
   * Throws `unknown` on a timeout. The observer has seen the result by the time that it resolves.
   */
  perform(action: TaskAction): Promise<void>;
}

export interface TaskObserver {
  /** Cheap when nothing has changed. Report a task's runs before a reading whose next time has moved past them. */
  observe(reading: TaskReading, handle: TaskHandle): void;
  forget(key: string): void;
  /** Stores the runs and the reader's own place in its log together, or not at all. */
  record(runs: readonly RunReading[], position?: { name: string; value: string }): Promise<void>;
  positionOf(name: string): Promise<string | undefined>;
  /** The runs that were reported with no end, before a restart too, for the source to end or to keep open. */
  openRuns(): RunReading[];
  /** Every task and run that the source had at this time has been reported. No later time is judged missed. */
  caughtUp(at: number): void;
}

export interface TaskSource {
  /** Call before the source starts. `traces` takes the runs of other sources' tasks, and may fall behind by itself. */
  connect(observer: TaskObserver, traces: TaskObserver): void;
}

/** Closes a run that is over, though nobody saw when or how it ended. */
export function withUnseenEnd(run: RunReading): RunReading {
  return { ...run, endedAt: run.startedAt, outcome: 'unknown' };
}
