import type { ReactNode } from 'react';
import { useTranslations } from 'use-intl';
import type { MessageState } from '@/lib/message-states';
import { Badge, type Tone } from '../ui/badge';

const TONES: Partial<Record<MessageState, Tone>> = { active: 'accent', completed: 'good', failed: 'bad' };

export function StateBadge({ state }: { state: MessageState }): ReactNode {
  const t = useTranslations('queues.states');
  return <Badge tone={TONES[state]}>{t(state)}</Badge>;
}
