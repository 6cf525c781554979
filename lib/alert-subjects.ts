import { type ConcernCode, isCritical } from './concerns';

export const SUBJECT_TYPES = ['lock', 'queue', 'task', 'source'] as const;
export type SubjectType = (typeof SUBJECT_TYPES)[number];

/** The concerns that each type of item can have, worst first. */
export const CONCERNS_OF: Record<SubjectType, readonly ConcernCode[]> = {
  lock: [
    'no-expiry',
    'possible-deadlock',
    'blocked',
    'foreign-child',
    'holder-silent',
    'waiters-piling',
    'long-held',
    'leases-expiring',
    'mixed-recipes',
    'sequence-limit',
    'zone-unknown',
  ],
  queue: ['unreadable', 'no-mover', 'overdue', 'no-worker', 'jobs-failing'],
  task: [
    'source-down',
    'stuck-flag',
    'trigger-blocked',
    'trigger-error',
    'missed-run',
    'duplicate-run',
    'dead-node',
    'long-running',
    'run-failed',
    'zone-unknown',
  ],
  source: ['source-down', 'partly-watched', 'may-evict', 'clock-skew'],
};

export function includesConcern(chosen: 'serious' | 'any' | readonly ConcernCode[], code: ConcernCode): boolean {
  return chosen === 'any' || (chosen === 'serious' ? isCritical(code) : chosen.includes(code));
}

/** The page that shows an item, at the view that explains this concern. */
export function pathOf({ type, id }: { type: SubjectType; id: string }, code?: ConcernCode): string {
  if (type === 'source') return '/sources';
  return `/${type}s?${type}=${id}${code === 'jobs-failing' ? '&state=failed' : ''}`;
}
