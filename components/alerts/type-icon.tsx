import type { ReactNode } from 'react';
import type { SubjectType } from '@/lib/alert-subjects';
import { SUBJECT_ICONS } from '../concerns/subject-icons';

export function TypeIcon({ type }: { type: SubjectType }): ReactNode {
  const Icon = SUBJECT_ICONS[type];
  return <Icon size={14} className="shrink-0 text-soft" aria-hidden />;
}
