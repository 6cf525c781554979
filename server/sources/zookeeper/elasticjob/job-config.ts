import { parseDocument } from 'yaml';

/** Only these keys are read. Others, such as `props` and `jobExtraConfigurations`, can hold passwords. */
export interface JobConfig {
  /** 2.x stores JSON, and 3.x YAML. */
  generation: 2 | 3;
  name: string;
  shardCount: number;
  cron?: string;
  /** As Java names it, such as `GMT+08:00`. */
  timeZone?: string;
  description?: string;
  jobClass?: string;
  monitorExecution: boolean;
  failover: boolean;
  misfire: boolean;
}

/** Reads top-level values as text, from YAML or JSON. No tag or alias is followed. */
export function fieldsOf(data: Buffer | undefined): (key: string) => string | undefined {
  const document = parseDocument(data?.toString() ?? '', {
    schema: 'failsafe',
    logLevel: 'silent',
    prettyErrors: false,
  });
  return (key) => {
    const value: unknown = document.get(key);
    return typeof value === 'string' && value !== '' && value !== 'null' ? value : undefined;
  };
}

/** Undefined if it is some other application's `config` node. */
export function parseJobConfig(data: Buffer): JobConfig | undefined {
  if (!data.includes('shardingTotalCount')) return undefined;
  const field = fieldsOf(data);
  const [name, shardCount] = [field('jobName'), Number(field('shardingTotalCount'))];
  if (!name || !Number.isInteger(shardCount) || shardCount < 1) return undefined;
  return {
    generation: data.toString().trimStart().startsWith('{') ? 2 : 3,
    name,
    shardCount,
    cron: field('cron'),
    timeZone: field('timeZone'),
    description: field('description'),
    jobClass: field('jobClass'),
    monitorExecution: field('monitorExecution') === 'true',
    failover: field('failover') === 'true',
    misfire: field('misfire') === 'true',
  };
}
