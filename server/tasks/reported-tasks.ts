import { randomUUID } from 'node:crypto';
import { RateLimiterMemory } from 'rate-limiter-flexible';
import type { RunReport } from '@/lib/schemas/tasks';
import { Refusal } from '../refusal';
import { type RunReading, type TaskObserver, withUnseenEnd } from '../sources/task-source';
import { NO_ACTIONS, readingOf } from './defined-reading';
import { type Defined, REPORTS_ID, type TaskDefinitions } from './task-definitions';
import type { TaskIndex } from './task-index';

const REPORTS_PER_MINUTE = 600;
const OLDEST_START_MS = 7 * 86_400_000;
const CLOCK_SLACK_MS = 60_000;
/** A report that has been sent may not have been stored yet. */
const REPORT_LAG_MS = 1000;
const OWN_ID = 'id ';

/** Tasks that have no lock to watch, and say themselves when they run. */
export class ReportedTasks {
  private readonly observer: TaskObserver;
  private readonly rate = new RateLimiterMemory({ points: REPORTS_PER_MINUTE, duration: 60 });
  private listed: Defined[] = [];
  private accepting: Promise<unknown> = Promise.resolve();

  constructor(index: TaskIndex, definitions: TaskDefinitions) {
    this.observer = index.observerFor({ id: REPORTS_ID, readOnly: false, isDown: () => false });
    definitions.on('change', () => {
      const now = definitions.all().filter(({ lock }) => !lock);
      for (const { key } of this.listed) if (!now.some((each) => each.key === key)) this.observer.forget(key);
      for (const defined of now) this.observer.observe(readingOf(defined), NO_ACTIONS);
      this.listed = now;
    });
  }

  async tick(now: number): Promise<void> {
    const abandoned = this.observer.openRuns().filter(({ startedAt }) => startedAt < now - OLDEST_START_MS);
    await this.observer.record(abandoned.map(withUnseenEnd));
    this.observer.caughtUp(now - REPORT_LAG_MS);
  }

  /** One at a time, so that an end always finds a start that came just before it. */
  async accept(task: Defined, report: RunReport): Promise<void> {
    await this.rate.consume(task.key).catch(() => {
      throw new Refusal(429, 'too-many-reports', `A task can send ${REPORTS_PER_MINUTE} reports a minute.`);
    });
    const accepted = this.accepting.then(() => this.store(task, report, Date.now()));
    this.accepting = accepted.catch(() => undefined);
    await accepted;
  }

  private async store(
    { key, name }: Defined,
    { outcome, host, runId, startedAt, error }: RunReport,
    now: number,
  ): Promise<void> {
    if (startedAt !== undefined && (startedAt > now + CLOCK_SLACK_MS || startedAt < now - OLDEST_START_MS))
      throw new Refusal(422, 'invalid-input', 'startedAt: must be within the last seven days.');
    const open = this.observer.openRuns().filter(({ taskKey }) => taskKey === key);
    const unnamed = open.filter((run) => !run.id.startsWith(OWN_ID) && (run.host === host || !host));
    const ending = outcome !== 'running';
    const begun = runId ? open.find(({ id }) => id === OWN_ID + runId) : ending ? unnamed.at(-1) : undefined;
    const run: RunReading = {
      taskKey: key,
      taskName: name,
      id: begun?.id ?? (runId ? OWN_ID + runId : randomUUID()),
      startedAt: begun?.startedAt ?? Math.min(startedAt ?? now, now),
      endedAt: ending ? now : null,
      outcome,
      host: host ?? begun?.host,
      error,
    };
    // With nothing to tell them apart, a host's new start means that its last run will never report its end.
    const superseded = runId || ending ? [] : unnamed.filter((other) => other.host === host);
    await this.observer.record([...superseded.map(withUnseenEnd), run]);
  }
}
