/** Worst first. */
export const CONCERN_CODES = [
  'source-down',
  'stuck-flag',
  'no-expiry',
  'possible-deadlock',
  'blocked',
  'foreign-child',
  'trigger-blocked',
  'trigger-error',
  'missed-run',
  'duplicate-run',
  'dead-node',
  'holder-silent',
  'unreadable',
  'no-mover',
  'overdue',
  'no-worker',
  'jobs-failing',
  'waiters-piling',
  'long-held',
  'long-running',
  'run-failed',
  'leases-expiring',
  'mixed-recipes',
  'sequence-limit',
  'zone-unknown',
  'partly-watched',
  'may-evict',
  'clock-skew',
] as const;
export type ConcernCode = (typeof CONCERN_CODES)[number];

/** 0 for the worst concern; the highest value for none. */
export function concernRank(concerns: readonly { code: ConcernCode }[]): number {
  return concerns.reduce<number>((rank, { code }) => Math.min(rank, CONCERN_CODES.indexOf(code)), CONCERN_CODES.length);
}

/** Critical concerns do not end by themselves. */
export function isCritical(code: ConcernCode): boolean {
  return code !== 'holder-silent' && CONCERN_CODES.indexOf(code) <= CONCERN_CODES.indexOf('overdue');
}

/** Sorts them in place. */
export function worstFirst<Each extends { code: ConcernCode }>(concerns: Each[]): Each[] {
  return concerns.sort((a, b) => CONCERN_CODES.indexOf(a.code) - CONCERN_CODES.indexOf(b.code));
}
