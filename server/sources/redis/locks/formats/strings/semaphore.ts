import { type Bytes, readable } from '@/server/bytes';
import { groupBy } from '@/server/group-by';
import type { HolderReading } from '../../../../lock-source';
import { type Command, pairsOf, type Reply } from '../../../replies';
import type { LockFormat } from '../../lock-format';
import { UUID } from './tokens';

const NAME = /(^|:)semaphore:/;
const IDENTIFIER = new RegExp(`^${UUID}`);
const TIME = /^1\d{12}$/;
const MAX_PERMITS = 1000;

type Permit = [member: Bytes, renewedAt: Bytes];

/** The npm package redis-semaphore's semaphores: a sorted set of permits, scored by when each was last renewed. */
export const semaphore: LockFormat = {
  kind: 'redis-semaphore',
  matches: ({ name, type, ttlMs }, { rule }) =>
    type === 'zset' && ttlMs !== null && (rule ? name.includes('semaphore:') : NAME.test(name)),
  sideReads: (name) => [['ZRANGE', name, 0, MAX_PERMITS, 'WITHSCORES']],
  describe({ ttlMs }, [members], { rule }) {
    const permits = pairsOf(members);
    const fits = ([member, score]: Permit): boolean => TIME.test(score) && Boolean(rule || IDENTIFIER.test(member));
    if (!permits.length || permits.length > MAX_PERMITS || !permits.every(fits)) return null;

    // The lease is not stored, but the newest permit ends with the key at the latest, and an older one that much sooner.
    const [now, newest] = [Date.now(), Number(permits.at(-1)?.[1])];
    const holders: HolderReading[] = [];
    for (const [id, own] of permitsByHolder(members)) {
      const leftMs = (ttlMs ?? 0) - (newest - Number(own[0]?.[1]));
      if (leftMs >= 0)
        holders.push({ id, reentries: own.length > 1 ? own.length : undefined, expiresAt: now + leftMs });
    }
    return { holders, identifiesHolder: true, evidence: [rule ? 'rule' : 'library-prefix', 'has-expiry'] };
  },
  byHolder: true,
  release({ key: { name }, side: [members] }, holders) {
    const byHolder = permitsByHolder(members);
    const permits = holders.flatMap(({ id }) => byHolder.get(id) ?? []);
    return {
      guards: permits.map(([member, score]): [Command, Bytes] => [['ZSCORE', name, member], score]),
      wake: [],
      writes: [['ZREM', name, ...permits.map(([member]) => member)]],
    };
  },
};

/** A holder of several permits numbers them `<id>_0`, `<id>_1` and so on, and takes and returns them together. */
function permitsByHolder(members: Reply | undefined): Map<string, Permit[]> {
  const permits = pairsOf(members);
  const all = new Set(permits.map(([member]) => member));
  return groupBy(permits, ([member]) => {
    const stem = member.replace(/_\d+$/, '');
    return readable(all.has(`${stem}_0`) ? stem : member);
  });
}
