import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { formatDuration } from '@/lib/duration';
import type { Concern } from '@/lib/schemas/concerns';
import { lockQuery } from '@/lib/schemas/locks';
import { queueQuery } from '@/lib/schemas/queues';
import type { SourceStatus } from '@/lib/schemas/sources';
import { concerns as texts } from '@/lib/translations/concerns';
import { checkedRule } from '../../alerts/alert-rules';
import { resolveSettings, type Settings, sourcesIn } from '../../config/settings';
import { parseItemId } from '../../item-id';
import { messageOf } from '../../refusal';
import { pause } from '../../repeat';
import { type Runtime, startRuntime } from '../../runtime';
import type { Source } from '../../sources/source';
import { ADVISORY_NEEDS } from '../../sources/sql/locks/advisory/mysql';
import { actingUnchecked, type Finding, rightsFinding, until } from './finding';
import { checkRedisRights } from './redis-rights';
import { checkSqlRights } from './sql-rights';
import { checkZooKeeperRights } from './zookeeper-rights';

export interface SourceReport {
  source: SourceStatus;
  findings: Finding[];
}

/** A source is live before its change feed and its schedulers' tables have each been tried. */
const FIRST_READS_MS = 1000;
const ACTING_TIMEOUT_MS = 5000;

/** Watches the sources for a moment just as a server would, but read-only, on a scratch store and with no alerts. */
export async function checkSources(settings: Settings, timeoutMs: number, stop: AbortSignal): Promise<SourceReport[]> {
  const dataDir = await mkdtemp(join(tmpdir(), 'lockwatch-doctor-'));
  const readOnly = <Each>(sources: Each[]): Each[] => sources.map((source) => ({ ...source, readOnly: true }));
  let runtime: Runtime | undefined;
  try {
    const { redis, zookeeper, sql, rules, tasks, mask } = settings;
    const sources = { redis: readOnly(redis), zookeeper: readOnly(zookeeper), sql: readOnly(sql) };
    const started = await startRuntime(
      { ...resolveSettings({ dataDir }), ...sources, rules, tasks, mask },
      'http://localhost',
    );
    runtime = started;
    // The alert rules are checked apart from the runtime, which must have no channel to send to.
    for (const rule of settings.alerts.rules) checkedRule(rule, settings.alerts, started.sources);
    // Inside AbortSignal.any, a timeout can be garbage collected and never fire.
    const giveUpAt = Date.now() + timeoutMs;
    return await Promise.all(
      started.sources.map(async (source) => {
        await until(() => hasAnswered(source.status()) || Date.now() >= giveUpAt, stop);
        await pause(FIRST_READS_MS, stop);
        return reportOn(source, started, settings);
      }),
    );
  } finally {
    await runtime?.stop();
    await rm(dataDir, { recursive: true, force: true });
  }
}

/** A Redis user's rights are known before any scan, which on a large server takes minutes. */
function hasAnswered({ kind, state }: SourceStatus): boolean {
  return state !== 'connecting' && (state !== 'scanning' || kind === 'redis');
}

async function reportOn(watched: Source, runtime: Runtime, settings: Settings): Promise<SourceReport> {
  const readOnly = sourcesIn(settings).some((each) => each.id === watched.id && each.readOnly);
  const source = { ...watched.status(), readOnly };
  if (source.state === 'down' || source.state === 'connecting')
    return { source, findings: [problem(source.problem ?? 'It did not answer in time.')] };

  const troubles = [...source.concerns.map(describeConcern), ...troublesOf(source)];
  const findings = [...rightsToWatch(source), ...troubles.map(problem)];
  if (!hasAnswered(source))
    findings.push({ check: 'watching', status: 'unchecked', message: 'Not all of it was read. Raise --timeout.' });
  if (readOnly)
    return { source, findings: [...findings, { check: 'acting', status: 'ok', message: 'It is read-only here.' }] };

  const done = new AbortController();
  const timer = setTimeout(() => done.abort(new Error('It did not answer in time.')), ACTING_TIMEOUT_MS);
  const acting = await checkActing(watched, source, runtime, settings, done.signal).catch(
    (error): Finding => ({ check: 'acting', status: 'problem', message: messageOf(error) }),
  );
  clearTimeout(timer);
  done.abort();
  return { source, findings: [...findings, acting] };
}

function rightsToWatch({ missingRights, version }: SourceStatus): Finding[] {
  const optional = missingRights.filter((right) => Object.values(ADVISORY_NEEDS).includes(right));
  const needed = missingRights.filter((right) => !optional.includes(right));
  const findings = [rightsFinding('watching', needed, `${version ?? 'It'} answers, and can be read.`)];
  const message = `Advisory locks (GET_LOCK) are not fully shown without: ${optional.join(', ')}. No other lock needs that.`;
  if (optional.length) findings.push({ check: 'watching', status: 'notice', message, missingRights: optional });
  return findings;
}

async function checkActing(
  { id, nodes }: Source,
  status: SourceStatus,
  runtime: Runtime,
  settings: Settings,
  signal: AbortSignal,
): Promise<Finding> {
  const own = <Each extends { id: string }>(all: Each[]): Each | undefined => all.find((each) => each.id === id);
  const [redis, sql] = [own(settings.redis), own(settings.sql)];
  const locks = runtime.locks.list(lockQuery.parse({ source: id })).items;
  if (redis) {
    const queues = runtime.queues.list(queueQuery.parse({ limit: 1000 })).items.filter(({ source }) => source === id);
    const keys = [...locks.slice(0, 3), ...queues.slice(0, 3)].flatMap((item) => parseItemId(item.id)?.key ?? []);
    return checkRedisRights(redis.address, keys, signal);
  }
  if (sql && status.kind === 'sql') return checkSqlRights(sql.address, status.tables, signal);
  return nodes
    ? checkZooKeeperRights(nodes, locks, own(settings.zookeeper)?.address.digest)
    : actingUnchecked('This kind of source cannot be asked.');
}

function problem(message: string): Finding {
  return { check: 'watching', status: 'problem', message };
}

function describeConcern({ code, detail = '', count = 0, durationMs = 0 }: Concern): string {
  const values: Record<string, unknown> = { detail, count, limit: formatDuration(durationMs, 'en', true) };
  const { cause, next } = texts[code];
  return `${cause[0]} ${next[0]}`.replace(/\{(\w+)\}/g, (_whole, name: string) => String(values[name] ?? ''));
}

function troublesOf(source: SourceStatus): string[] {
  if (source.kind === 'sql')
    return source.tables.flatMap(({ name, trouble }) =>
      trouble ? `The table ${name} is not fully watched: ${trouble}.` : [],
    );
  if (source.kind !== 'zookeeper') return [];
  return [
    ...source.servers.flatMap(({ address, up }) => (up ? [] : `${address} does not answer.`)),
    ...source.roots.flatMap(({ path, missing }) => (missing ? `The root ${path} does not exist.` : [])),
  ];
}
