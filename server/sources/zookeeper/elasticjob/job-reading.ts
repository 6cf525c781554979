import { parentPath } from '@/lib/node-paths';
import type { TaskNode, TaskShard, Timing } from '@/lib/schemas/task-parts';
import type { TaskAction } from '@/lib/task-kinds';
import { bytesOf } from '@/server/bytes';
import { zoneOfJavaName } from '../../fixed-zones';
import type { TaskReading } from '../../task-source';
import type { JobConfig } from './job-config';
import { type JobRegistry, textAt } from './job-registry';

/** A shorter run is usually noticed too, but only by inference. */
const BLIND_MS = 1000;
const MOST_SHARDS_SHOWN = 1000;
const MARKS = ['running', 'misfire', 'failover', 'disabled'] as const;

export function readingOf(job: JobRegistry, sourceZone: string | undefined): TaskReading {
  const { node, config, instances } = job;
  const shards = shardsOf(job);
  const live = instances.map(
    ({ node, enabled }): TaskNode => ({ id: node.name, state: enabled ? 'alive' : 'disabled' }),
  );
  const departed = new Set(shards.flatMap(({ node }) => (node && !job.isAlive(node) ? [node] : [])));
  return {
    key: bytesOf(node.path),
    name: config.name,
    group: parentPath(node.path).slice(1) || undefined,
    kind: 'elasticjob',
    timing: timingOf(config, sourceZone),
    state: job.isDisabled ? 'paused' : 'active',
    blindMs: config.monitorExecution ? BLIND_MS : Number.POSITIVE_INFINITY,
    nodes: [...live, ...[...departed].map((id): TaskNode => ({ id, state: 'dead' }))].sort((a, b) =>
      a.id.localeCompare(b.id),
    ),
    shards,
    facts: {
      description: config.description,
      handler: config.jobClass ?? textAt(node),
      misfire: config.misfire ? 'fire-once' : 'skip',
      failover: config.failover,
    },
    concerns: job.knowsInstances && !instances.length ? [{ code: 'dead-node', count: 0 }] : [],
    actions: actionsOf(job),
    tracedAs: bytesOf(`elasticjob/${config.name}`),
  };
}

function timingOf({ cron, timeZone }: JobConfig, sourceZone: string | undefined): Timing {
  return cron ? { cron, dialect: 'quartz', timeZone: timeZone ? zoneOfJavaName(timeZone) : sourceZone } : {};
}

function shardsOf(job: JobRegistry): TaskShard[] {
  return Array.from({ length: Math.min(job.config.shardCount, MOST_SHARDS_SHOWN) }, (_, index) => {
    const shard = job.shard(String(index));
    return {
      shard: String(index),
      node: (shard && job.runnerOf(shard)) ?? null,
      marks: MARKS.filter((mark) => shard?.children.has(mark)),
    };
  });
}

function actionsOf(job: JobRegistry): TaskAction[] {
  const { instances, servers, isDisabled } = job;
  const actions: TaskAction[] = [];
  if (instances.some(({ enabled }) => enabled)) actions.push('run');
  if (servers.length && !isDisabled) actions.push('pause');
  if (isDisabled || instances.some(({ enabled }) => !enabled)) actions.push('resume');
  return actions;
}
