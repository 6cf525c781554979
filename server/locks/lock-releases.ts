import { isLeadership } from '@/lib/lock-kinds';
import type { BulkRelease, BulkReleaseResult, ReleaseRequest, Revocation, WaiterRemoval } from '@/lib/schemas/locks';
import type { AuditLog } from '../audit/audit-log';
import type { Actor } from '../auth/actor';
import { messageOf, Refusal } from '../refusal';
import { logFailure } from '../repeat';
import type { LockReading, ReleaseOutcome } from '../sources/lock-source';
import type { Hold } from './holds';
import type { LockIndex } from './lock-index';
import type { LockViews } from './lock-view';
import type { TrackedLock } from './tracked-lock';

const NOT_RELEASED = {
  changed: 'The lock has changed since you saw it, so nothing was released. Look at it again.',
  gone: 'The lock is no longer held.',
};

const REFUSALS = {
  'read-only': 'This source is read-only.',
  'forbidden-by-rule': 'A rule forbids releasing this lock.',
  'not-releasable': 'This lock has no holder that can be released safely.',
};

/** One copy of a lock as it was when the request came. It may be read again while the record is being stored. */
interface Target {
  lock: TrackedLock;
  reading: LockReading;
  holds: Hold[];
  /** Given when one holder of several is meant. */
  holder?: string;
}

/** Reads a lock again after an attempt to release it. */
type Look = () => Promise<void>;

export class LockReleases {
  constructor(
    private readonly index: LockIndex,
    private readonly views: LockViews,
    private readonly audit: AuditLog,
  ) {}

  /** The lock's name for the audit record, even if it has just gone. */
  nameOf(id: string): string {
    const { lock, key } = this.index.locate(id);
    return lock?.reading.name ?? Buffer.from(key, 'latin1').toString();
  }

  async release(
    id: string,
    { revision, reason, confirm }: ReleaseRequest,
    actor: Actor,
    afterwards = (look: Look): unknown => look(),
  ): Promise<void> {
    const { lock } = this.index.locate(id);
    const targets = lock ? targetsOf(lock, revision) : [];
    const details = lock && { ...this.views.of(lock), releasing: targets[0]?.holder };

    await this.audit.perform(
      { actor, action: 'lock.release', target: this.nameOf(id), reason, details },
      'released',
      async () => {
        if (lock) this.requireReleasable(lock);
        if (lock && isLeadership(lock.reading.kind) && confirm !== lock.reading.name) {
          const message = "Removing a leader's node makes two leaders. To do it, repeat the lock's name as confirm.";
          throw new Refusal(422, 'needs-confirmation', message);
        }
        const outcome = targets.length ? await this.forceAll(targets, afterwards) : await this.whatBecameOf(id);
        if (outcome !== 'released') throw new Refusal(409, outcome, NOT_RELEASED[outcome]);
      },
    );
  }

  /** Each lock is checked, released and recorded on its own, so one refusal stops no other. */
  async releaseEach({ locks, reason }: BulkRelease, actor: Actor): Promise<BulkReleaseResult> {
    // Where a whole table is read for any one of its locks, looks that come together share that read.
    const looks: Look[] = [];
    const results = await Promise.all(
      locks.map(({ id, revision }) =>
        this.release(id, { revision, reason }, actor, (look) => looks.push(look)).then(
          () => ({ id, outcome: 'released', message: null }),
          (error) => ({ id, outcome: error instanceof Refusal ? error.code : 'unknown', message: messageOf(error) }),
        ),
      ),
    );
    await Promise.all(looks.map((look) => look()));
    return { results };
  }

  async removeWaiter(id: string, { waiter, reason }: WaiterRemoval, actor: Actor): Promise<void> {
    const { lock, tracked, key } = this.index.locate(id);
    const details = lock && { ...this.views.of(lock), removing: waiter };
    await this.audit.perform(
      { actor, action: 'lock.remove-waiter', target: this.nameOf(id), reason, details },
      'done',
      async () => {
        if (tracked.source.readOnly) throw new Refusal(403, 'read-only', REFUSALS['read-only']);
        if (lock && !lock.reading.removeWaiter)
          throw new Refusal(422, 'not-possible', 'A waiter of this kind of lock cannot be removed.');
        const queued = lock?.reading.queue.find((each) => each.id === waiter);
        const outcome = !lock || !queued ? 'gone' : queued.dead ? await lock.reading.removeWaiter?.(waiter) : 'changed';
        await tracked.reread([key]).catch(logFailure);
        if (outcome === 'gone') throw new Refusal(409, 'gone', 'That waiter is no longer in the queue.');
        if (outcome === 'changed')
          throw new Refusal(409, 'changed', 'That waiter is alive, or the queue has changed, so it was left.');
      },
    );
  }

  async revoke(id: string, { holder, reason }: Revocation, actor: Actor): Promise<void> {
    const { lock } = this.index.locate(id);
    const reading = lock?.reading;
    const details = lock && { ...this.views.of(lock), asking: holder };
    await this.audit.perform(
      { actor, action: 'lock.revoke', target: this.nameOf(id), reason, details },
      'done',
      async () => {
        if (lock) this.requireReleasable(lock);
        const asked = reading?.holders.find((each) => each.id === holder);
        if (asked && !asked.revocable) throw new Refusal(422, 'not-possible', 'This holder cannot be asked to let go.');
        const outcome = (asked && (await reading?.revoke?.(holder))) ?? (await this.whatBecameOf(id));
        if (outcome !== 'released') throw new Refusal(409, outcome, NOT_RELEASED[outcome]);
      },
    );
  }

  private requireReleasable(lock: TrackedLock): void {
    const refusal = this.views.releaseRefusalOf(lock);
    if (refusal) throw new Refusal(refusal === 'not-releasable' ? 422 : 403, refusal, REFUSALS[refusal]);
  }

  private async forceAll(targets: Target[], afterwards: (look: Look) => unknown): Promise<ReleaseOutcome> {
    const results = await Promise.allSettled(targets.map((target) => this.force(target, afterwards)));
    const outcomes = results.flatMap((result) => (result.status === 'fulfilled' ? result.value : []));
    const failed = results.findIndex(({ status }) => status === 'rejected');
    const failure = results[failed];
    if (failure?.status === 'rejected') {
      if (!outcomes.includes('released')) throw failure.reason;
      const place = targets[failed]?.lock.source.status().name;
      throw new Refusal(
        503,
        'unknown',
        `It was released on some of its servers, but not on ${place}: ${messageOf(failure.reason)}`,
      );
    }
    return outcomes.includes('released') ? 'released' : outcomes.includes('changed') ? 'changed' : 'gone';
  }

  private async force(
    { lock, reading, holds, holder }: Target,
    afterwards: (look: Look) => unknown,
  ): Promise<ReleaseOutcome> {
    if (lock.ended || holds.some((hold) => !lock.holds.includes(hold))) return this.whatBecameOf(lock.id);
    const attempt = reading.release(holder);
    const forced = attempt.then(
      (outcome) => outcome === 'released',
      () => false,
    );
    // Two admins may try at once, and either's success counts.
    for (const hold of holds)
      hold.forced = Promise.all([hold.forced, forced]).then((results) => results.includes(true));

    const outcome = await attempt;
    const { tracked } = this.index.locate(lock.id);
    await afterwards(() =>
      tracked.reread([lock.key]).then(() => {
        if (outcome === 'released') for (const hold of holds) tracked.restart(lock, hold);
      }, logFailure),
    );
    return outcome;
  }

  private async whatBecameOf(id: string): Promise<'changed' | 'gone'> {
    const { tracked, key } = this.index.locate(id);
    await tracked.reread([key]);
    return tracked.locks.has(key) ? 'changed' : 'gone';
  }
}

/** A revision names either the whole lock, on all its servers, or one of its holders. */
function targetsOf(lock: TrackedLock, revision: string): Target[] {
  if (lock.revision === revision)
    return lock.copies.map((copy) => ({ lock: copy, reading: copy.reading, holds: copy.holds }));
  const { reading } = lock;
  const hold = reading.releasable === 'by-holder' && lock.holds.find((each) => lock.revisionOf(each) === revision);
  return hold ? [{ lock, reading, holds: [hold], holder: hold.holder }] : [];
}
