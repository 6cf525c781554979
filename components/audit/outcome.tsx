import type { ReactNode } from 'react';
import { useTranslations } from 'use-intl';
import type { AuditEntry } from '@/lib/schemas/audit';
import { Badge, type Tone } from '../ui/badge';

const TONES: Record<string, Tone> = {
  refused: 'bad',
  unknown: 'warn',
  stopped: 'warn',
  changed: 'warn',
  gone: 'neutral',
};

export function Outcome({ outcome }: Pick<AuditEntry, 'outcome'>): ReactNode {
  return <Badge tone={TONES[outcome] ?? 'good'}>{useTranslations('audit.outcomes')(outcome)}</Badge>;
}
