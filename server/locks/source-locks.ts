import { patternOf } from '@/lib/name-pattern';
import { logFailure } from '../repeat';
import type {
  CandidateReading,
  LockObservation,
  LockObserver,
  LockReading,
  LockSource,
  PassedHold,
  SourceRules,
} from '../sources/lock-source';
import type { Source } from '../sources/source';
import type { Habit } from './hold-statistics';
import {
  EXPIRY_WINDOW_MS,
  groupNameOf,
  type Hold,
  isUnbroken,
  type NaturalEnd,
  naturalEnd,
  type Sighting,
} from './holds';
import { diagnose } from './lock-concerns';
import { TrackedLock } from './tracked-lock';

export interface EndedHold extends NaturalEnd {
  source: Source;
  key: string;
  name: string;
  pattern: string;
  hold: Hold;
  /** Another server's copy of the same hold is still there, and will be the one recorded. */
  hasOtherCopy: boolean;
}

export interface LastRun {
  locks: Map<string, Sighting>;
  watchedUntil: number;
}

export interface LockEvents {
  /** Something that people see of it has changed, or it has ended. */
  changed(lock: TrackedLock): void;
  suspect(candidate: CandidateReading): void;
  habitOf(pattern: string): Habit | undefined;
  holdEnded(ended: EndedHold): void;
  unwatched(from: number, to: number): void;
}

const REREAD_AGAIN_MS = 1000;
const CLOCK_SLACK_MS = 2000;
const SHORTEST_GAP_MS = 2000;

/** The locks of one source: turns a series of readings into holds with a beginning and an end. */
export class SourceLocks implements LockObserver {
  readonly locks = new Map<string, TrackedLock>();
  /** Locks last read before this time may have changed unseen. */
  watchedSince = 0;
  /** The last time at which the source was up. */
  watchedUntil: number;
  /** From the last run, until each has been read again. */
  private readonly saved: Map<string, Sighting>;
  private blindFrom = 0;
  /** The source is down, or has not yet said that it is catching up. */
  private reconnecting = true;
  private discovered = false;

  constructor(
    readonly source: Source,
    private readonly feed: LockSource,
    lastRun: LastRun,
    readonly rules: SourceRules,
    private readonly events: LockEvents,
  ) {
    this.saved = lastRun.locks;
    this.watchedUntil = lastRun.watchedUntil;
    feed.connect(this);
  }

  remembered(): Iterable<string> {
    return this.saved.keys();
  }

  passed({ key, name, holder, endedAt }: PassedHold): void {
    const hold = { holder: holder.id, group: groupNameOf(holder), since: holder.since, exact: true };
    const place = { source: this.source, key, name, pattern: patternOf(name), hasOtherCopy: false };
    this.events.holdEnded({ ...place, hold, outcome: 'released', endedAt });
  }

  suspect(candidate: CandidateReading): void {
    this.events.suspect(candidate);
  }

  rulesChanged(): void {
    for (const lock of this.locks.values()) {
      this.review(lock);
      this.events.changed(lock);
    }
    this.feed.rulesChanged();
  }

  interrupted(): void {
    this.watchedSince = Date.now();
    this.reconnecting = false;
    this.blindFrom = this.watchedUntil;
    this.watchedUntil ||= this.watchedSince;
    if (this.blindFrom && this.watchedSince - this.blindFrom > SHORTEST_GAP_MS)
      this.events.unwatched(this.blindFrom, this.watchedSince);
  }

  observe(observations: LockObservation[]): void {
    this.discovered ||= this.source.status().state === 'live';
    for (const observation of observations) this.apply(observation);
  }

  reread(keys: readonly string[]): Promise<void> {
    return this.feed.reread(keys);
  }

  /** Reads again the locks that time alone may have changed. The source reports expiry late, or never. */
  tick(now: number): void {
    if (this.source.isDown()) this.reconnecting = true;
    if (!this.reconnecting) this.watchedUntil = now;
    const due: string[] = [];
    for (const lock of this.locks.values()) {
      if (lock.rereadAt > now) continue;
      lock.rereadAt = now + REREAD_AGAIN_MS;
      due.push(lock.key);
    }
    if (due.length) this.reread(due).catch(logFailure);
  }

  /** For a hold that is known to have ended although its holder is there again. */
  restart(lock: TrackedLock, hold: Hold): void {
    if (lock.ended || !lock.holds.includes(hold)) return;
    const now = Date.now();
    lock.holds = [
      ...lock.holds.filter((other) => other !== hold),
      { holder: hold.holder, group: hold.group, since: now, exact: true },
    ];
    const { source, key, reading, pattern } = lock;
    this.events.holdEnded({
      source,
      key,
      name: reading.name,
      pattern,
      hold,
      hasOtherCopy: !lock.isFirstCopy,
      outcome: 'released',
      endedAt: now,
    });
    this.events.changed(lock);
  }

  private apply(observation: LockObservation): void {
    const { key, reading, at } = observation;
    let lock = this.locks.get(key);
    const before = lock ? this.sightingOf(lock, observation) : this.saved.get(key);
    if (!before && !reading) return;
    this.saved.delete(key);

    const holds = reading ? this.holdsOf(reading, before, observation) : [];
    if (before && !observation.dismissed) {
      const ended = {
        source: this.source,
        key,
        name: before.name,
        pattern: lock?.pattern ?? patternOf(before.name),
        hasOtherCopy: lock?.otherCopies !== undefined,
      };
      for (const hold of before.holds.filter((earlier) => !holds.includes(earlier))) {
        const end = naturalEnd(hold, before, at);
        // The same constant value with a later expiry is a new holder or a renewal, and nothing says which.
        if (end.outcome === 'released' && holds.some(({ holder }) => holder === hold.holder)) end.outcome = 'unknown';
        this.events.holdEnded({ ...ended, hold, ...end });
      }
    }

    if (!reading) {
      if (!lock) return;
      lock.ended = true;
      this.locks.delete(key);
      this.events.changed(lock);
      return;
    }
    const appearance = lock && appearanceOf(lock);
    if (!lock) {
      lock = new TrackedLock(this.source, key, reading);
      this.locks.set(key, lock);
    }
    lock.update(reading, holds, observation);
    this.review(lock);
    if (appearance === undefined || appearance !== appearanceOf(lock)) this.events.changed(lock);
  }

  private review(lock: TrackedLock): void {
    const { readAt, followed, reading, pattern } = lock;
    const { concerns, reviewAt } = diagnose(lock, {
      rule: this.rules.match(reading.name),
      habit: this.events.habitOf(pattern),
    });
    lock.concerns = concerns;

    const expiresAt = reading.expiresAt ?? Number.POSITIVE_INFINITY;
    // Where no write is heard, only a look just before the expiry can tell an expiry from a release.
    const lastLook = expiresAt - EXPIRY_WINDOW_MS;
    // Nothing is written when a queued waiter's time runs out.
    const queueCheck = reading.queue.length && reading.removeWaiter ? readAt + REREAD_AGAIN_MS : reviewAt;
    lock.rereadAt = Math.min(reviewAt, queueCheck, followed || lastLook <= readAt ? expiresAt + 1 : lastLook);
  }

  private sightingOf({ reading, holds, readAt, followed }: TrackedLock, now: LockObservation): Sighting {
    const interrupted = readAt < this.watchedSince;
    let knownUntil = readAt;
    if (followed && interrupted) knownUntil = Math.max(readAt, this.blindFrom);
    else if (followed && now.followed) knownUntil = now.at;
    const { name, expiresAt, expiryStamp } = reading;
    return { name, holds, expiresAt, expiryStamp, knownUntil, interrupted };
  }

  /** Oldest first. */
  private holdsOf(reading: LockReading, before: Sighting | undefined, observation: LockObservation): Hold[] {
    const continuing = before && isUnbroken(before, reading, observation) ? before.holds : [];
    const holders = new Map(reading.holders.map((holder) => [holder.id, holder]));
    const holds = continuing.filter((hold) => {
      // The same holder may have let go and come back while nobody looked, and its library can say so.
      if (
        before?.interrupted &&
        (holders.get(hold.holder)?.since ?? 0) > Math.max(before.knownUntil, hold.since + CLOCK_SLACK_MS)
      )
        return false;
      hold.expiresAt = holders.get(hold.holder)?.expiresAt ?? hold.expiresAt;
      return holders.delete(hold.holder);
    });
    for (const holder of holders.values()) {
      const { id, since, expiresAt } = holder;
      const exact = since !== undefined || (observation.written && this.discovered);
      // A new hold always gets a new time, because the revision depends on it.
      const seenAt = Math.max(observation.at, (before?.holds.at(-1)?.since ?? 0) + 1);
      holds.push({
        holder: id,
        group: groupNameOf(holder),
        since: Math.min(since ?? seenAt, seenAt),
        exact,
        mayBeRenewal: (!reading.identifiesHolder && before?.holds.some((hold) => hold.holder === id)) || undefined,
        expiresAt,
      });
    }
    return holds;
  }
}

function appearanceOf({ reading, since, concerns, expiresAt, holds }: TrackedLock): string {
  const { kind, expiryStamp, waiters, content, queue, facts } = reading;
  const extras =
    queue.length || concerns.length || facts.fencingToken || reading.endsWith
      ? JSON.stringify([queue, facts, concerns, reading.holders])
      : '';
  return `${kind} ${expiryStamp ?? expiresAt} ${waiters} ${since} ${holds.length} ${holds.at(-1)?.since} ${extras} ${content}`;
}
