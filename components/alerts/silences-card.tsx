import { BellOff, X } from 'lucide-react';
import type { ReactNode } from 'react';
import { useTranslations } from 'use-intl';
import type { Scope, Silence } from '@/lib/schemas/alerts';
import type { List } from '@/lib/schemas/common';
import { useApi } from '../data/use-api';
import { Button } from '../ui/button';
import { DeleteButton } from '../ui/delete-button';
import { ErrorNotice } from '../ui/notice';
import { Card, CardNote } from '../ui/page';
import { useTimeText } from '../ui/time';
import { ScopeLabel } from './scope-fields';

/** `onSilence` is left out for those who may not. */
export function SilencesCard({ onSilence }: { onSilence?(scope: Scope): void }): ReactNode {
  const t = useTranslations('alerts.silences');
  const timeText = useTimeText();
  const { data, error } = useApi<List<Silence>>('/alerts/silences', { limit: 1000 });
  return (
    <Card
      title={t('title')}
      aside={
        onSilence && (
          <Button icon={BellOff} onClick={() => onSilence({ pattern: '*' })}>
            {t('add')}
          </Button>
        )
      }
    >
      <ErrorNotice banner error={error} />
      {data?.total === 0 && <CardNote>{t('none')}</CardNote>}
      <ul className="divide-y">
        {data?.items.map((silence) => (
          <li key={silence.id} className="flex items-center gap-2 py-2 pr-3 pl-4">
            <div className="min-w-0 flex-1 wrap-anywhere">
              <ScopeLabel scope={silence} />
              <p>{silence.reason}</p>
              <p className="text-soft">
                {t('until', { time: timeText(silence.until) })} · {silence.createdBy}
              </p>
            </div>
            {onSilence && (
              <DeleteButton
                icon={X}
                path={`/alerts/silences/${silence.id}`}
                title={t('end', { pattern: silence.pattern })}
                consequence={t('endEffect')}
                submitLabel={t('endOne')}
              />
            )}
          </li>
        ))}
      </ul>
    </Card>
  );
}
