import { setTimeout } from 'node:timers/promises';
import { toInstant } from '@/lib/instant';
import type { QueuedWaiter } from '@/lib/schemas/locks';
import { groupBy } from '@/server/group-by';
import { messageOf, Refusal } from '@/server/refusal';
import type { LockReading, ReleaseOutcome } from '../../../lock-source';
import type { Entry, LockReader } from '../lock-reader';
import { UNNAMED_HOLDER } from '../row-format';
import type { AdvisoryServer, Claim } from './claims';

const OTHERS_SHOWN = 200;
const ENDING_MS = 3000;

/** Locks that belong to a connection. Nobody else can unlock one, so a release ends the connection. */
export class AdvisoryReader implements LockReader {
  /** Kept from read to read, since the server gives only a waiter's age. */
  private waitingSince = new Map<string, number>();

  constructor(readonly server: AdvisoryServer) {}

  async read(): Promise<Map<string, Entry>> {
    const { claims, complete, showsWaiters } = await this.server.list();
    const held = claims.filter(({ granted }) => granted);
    const [holdersByName, heldBySession] = [groupBy(held, ({ name }) => name), groupBy(held, ({ session }) => session)];
    const queues = this.queuesOf(claims.filter(({ granted }) => !granted));

    const entries = new Map<string, Entry>();
    for (const [name, all] of holdersByName) {
      if (name === null) continue;
      // A connection can hold one lock in both modes, and then the stronger counts.
      const strongestLast = all.toSorted((a, b) => Number(a.mode !== 'read') - Number(b.mode !== 'read'));
      const holders = [...new Map(strongestLast.map((claim) => [claim.session, claim])).values()];
      const together = holders.flatMap(({ session }) => heldBySession.get(session)?.slice(0, OTHERS_SHOWN + 1) ?? []);
      const alsoHolds = [...new Set(together.map((claim) => String(claim.name)))].filter((other) => other !== name);
      const informed = complete && holders.every((claim) => claim.session && claim.inTransaction !== undefined);
      const facts = informed
        ? { alsoHolds: alsoHolds.slice(0, OTHERS_SHOWN), openTransaction: holders.some((each) => each.inTransaction) }
        : {};
      const stakes = holders.map(({ session, birth, mode }) => [
        session,
        birth,
        mode,
        heldBySession.get(session)?.length,
      ]);
      const content = JSON.stringify([stakes, facts]);
      const queue = queues.get(name) ?? [];
      const reading: LockReading = {
        name,
        kind: 'advisory',
        holders: holders.map(({ session, host, mode }) => ({
          id: session ?? UNNAMED_HOLDER,
          session: session ?? undefined,
          host,
          mode,
        })),
        identifiesHolder: true,
        evidence: ['library-layout'],
        waiters: queue.length || (showsWaiters && !queues.has(null) ? 0 : null),
        queue,
        facts,
        expiresAt: null,
        expiryStamp: null,
        endsWith: 'connection',
        content,
        // No connection is ended without showing what else would go with it.
        releasable: informed ? 'as-a-whole' : 'never',
        release: () => this.release(name, content, holders),
      };
      entries.set(name, { name, hold: '', reading });
    }
    return entries;
  }

  private queuesOf(waiters: Claim[]): Map<string | null, QueuedWaiter[]> {
    const keyOf = ({ session, name }: Claim): string => `${session} ${name}`;
    const sinceOf = (claim: Claim): number => this.waitingSince.get(keyOf(claim)) ?? Date.now() - (claim.waitedMs ?? 0);
    this.waitingSince = new Map(waiters.map((claim) => [keyOf(claim), sinceOf(claim)]));
    const inOrder = waiters.toSorted((a, b) => sinceOf(a) - sinceOf(b));
    const waiterOf = (claim: Claim): QueuedWaiter => {
      const [id, { host, mode }] = [String(claim.session), claim];
      return { id, session: id, dead: false, host, mode, since: toInstant(sinceOf(claim)) };
    };
    return new Map([...groupBy(inOrder, ({ name }) => name)].map(([name, claims]) => [name, claims.map(waiterOf)]));
  }

  private async release(name: string, content: string, holders: Claim[]): Promise<ReleaseOutcome> {
    if ((await this.read()).get(name)?.reading?.content !== content) return 'changed';
    let ended = 0;
    try {
      for (const holder of holders) if (await this.server.end(holder)) ended++;
      if (ended) await this.awaitEnd(name, holders);
    } catch (error) {
      if (!ended) throw error;
      const done = `${ended} of its ${holders.length} connections were told to end.`;
      throw new Refusal(503, 'unknown', `${done} ${messageOf(error)}`);
    }
    return ended ? 'released' : 'changed';
  }

  /** A connection keeps its locks until its transaction has been rolled back. */
  private async awaitEnd(name: string, holders: Claim[]): Promise<void> {
    const isOurs = (claim: Claim): boolean =>
      claim.granted && claim.name === name && holders.some(({ session }) => session === claim.session);
    const giveUpAt = Date.now() + ENDING_MS;
    while ((await this.server.list()).claims.some(isOurs)) {
      if (Date.now() > giveUpAt) throw new Error('The lock is still held, perhaps while a transaction is rolled back.');
      await setTimeout(50);
    }
  }
}
