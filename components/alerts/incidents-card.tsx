import { BellOff, CircleCheck, LoaderCircle } from 'lucide-react';
import Link from 'next/link';
import { type ReactNode, useState } from 'react';
import { useFormatter, useTranslations } from 'use-intl';
import { pathOf } from '@/lib/alert-subjects';
import type { Alert, Scope } from '@/lib/schemas/alerts';
import type { List } from '@/lib/schemas/common';
import { ConcernBadges } from '../concerns/concern';
import { useApi, useSources } from '../data/use-api';
import { Badge, type Tone } from '../ui/badge';
import { IconButton } from '../ui/button';
import { Clipped } from '../ui/data-table';
import { ErrorNotice } from '../ui/notice';
import { Card, CardNote, Empty, Skeleton } from '../ui/page';
import { SearchBox } from '../ui/search-box';
import { Elapsed } from '../ui/time';
import { scopeOf } from './scope-fields';
import { TypeIcon } from './type-icon';

const SHOWN = 20;
const STATE_TONES: Record<Alert['state'], Tone> = {
  firing: 'bad',
  pending: 'warn',
  recovering: 'good',
  silenced: 'neutral',
};

interface SilenceProps {
  /** Left out for those who may not. */
  onSilence?(scope: Scope): void;
}

export function IncidentsCard({ onSilence }: SilenceProps): ReactNode {
  const t = useTranslations();
  const format = useFormatter();
  const [q, setQ] = useState('');
  const { data, error } = useApi<List<Alert>>('/alerts', { q, limit: SHOWN });
  const total = data?.total ?? 0;
  return (
    <Card
      title={
        <span className="whitespace-nowrap">
          {t('alerts.now')} {total > 0 && <Badge>{format.number(total)}</Badge>}
        </span>
      }
      aside={
        <div className="flex w-64 @max-lg:w-44">
          <SearchBox label={t('alerts.search')} value={q} onChange={setQ} />
        </div>
      }
    >
      <ErrorNotice banner error={error} />
      {!data && !error && <Skeleton rows={3} />}
      {data?.total === 0 && (q ? <CardNote>{t('common.noMatch')}</CardNote> : <Quiet />)}
      <ul className="divide-y">
        {data?.items.map((alert) => (
          <IncidentRow key={alert.type + alert.id} alert={alert} onSilence={onSilence} />
        ))}
        {total > SHOWN && <li className="px-4 py-2.5 text-soft">{t('alerts.more', { count: total - SHOWN })}</li>}
      </ul>
    </Card>
  );
}

function Quiet(): ReactNode {
  const t = useTranslations();
  const sources = useSources();
  if (sources.some(({ state }) => state === 'down')) return <CardNote>{t('common.unknownWhileDown')}</CardNote>;
  if (sources.some(({ state }) => state !== 'live'))
    return <Empty icon={LoaderCircle} busy title={t('common.stillLooking')} />;
  return (
    <Empty icon={CircleCheck} tone="good" title={t('alerts.quiet')}>
      {t('alerts.quietHint')}
    </Empty>
  );
}

function IncidentRow({ alert, onSilence }: { alert: Alert } & SilenceProps): ReactNode {
  const t = useTranslations('alerts');
  const { type, name, state, concerns, since, stale } = alert;
  return (
    <li className="flex min-h-10 items-center gap-2 py-1.5 pr-3 pl-4">
      <span className="flex w-20 shrink-0 @max-lg:w-auto @max-lg:min-w-15">
        <Badge tone={STATE_TONES[state]}>{t(`states.${state}`)}</Badge>
      </span>
      <div className="flex min-w-0 flex-1 flex-wrap items-center gap-x-2 gap-y-0.5">
        <Link
          href={pathOf(alert, concerns[0]?.code)}
          className="flex min-w-0 items-center gap-1.5 font-medium hover:underline"
        >
          <TypeIcon type={type} />
          <Clipped text={name} />
        </Link>
        <ConcernBadges concerns={concerns} />
        {stale && <Badge>{t('stale')}</Badge>}
      </div>
      <span className="whitespace-nowrap text-soft tabular-nums">
        <Elapsed since={since} />
      </span>
      {onSilence && (
        <IconButton label={t('silences.one', { name })} icon={BellOff} onClick={() => onSilence(scopeOf(alert))} />
      )}
    </li>
  );
}
