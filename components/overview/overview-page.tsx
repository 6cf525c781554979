'use client';

import Link from 'next/link';
import type { ReactNode } from 'react';
import { useFormatter, useTranslations } from 'use-intl';
import type { HistoryList } from '@/lib/schemas/history';
import type { Overview } from '@/lib/schemas/overview';
import type { Queue } from '@/lib/schemas/queues';
import { withParams } from '../data/api';
import { useApi, useSession } from '../data/use-api';
import { DueIn } from '../queues/due-in';
import { LINK, queueHref } from '../shell/links';
import { Clipped } from '../ui/data-table';
import { Notice } from '../ui/notice';
import { Card, CardColumn, CardNote, Page, Skeleton } from '../ui/page';
import { Relative } from '../ui/time';
import { Attention } from './attention';

const ROW = 'flex h-8.5 items-center gap-3 px-4 tabular-nums hover:bg-canvas';

export function OverviewPage(): ReactNode {
  const t = useTranslations();
  const overview = useApi<Overview>('/overview').data;
  return (
    <Page title={t('pages.overview')}>
      <CardColumn>
        {useSession()?.demo && <Notice tone="accent">{t('overview.staged')}</Notice>}
        {overview ? (
          <>
            <Attention overview={overview} />
            <Totals overview={overview} />
            <div className="grid items-start gap-4 @3xl:grid-cols-2">
              <DueNext queues={overview.queues.dueNext} />
              <RecentFailures />
            </div>
          </>
        ) : (
          <Skeleton rows={10} />
        )}
      </CardColumn>
    </Page>
  );
}

function Totals({ overview: { locks, queues } }: { overview: Overview }): ReactNode {
  const t = useTranslations('overview.totals');
  const format = useFormatter();
  const totals = [
    ['held', locks.held, '/locks'],
    ['contended', locks.contended, '/locks?sort=waiters'],
    ['delayed', queues.delayed, '/queues'],
    ['failed', queues.failed, '/queues'],
  ] as const;
  return (
    <div className="grid grid-cols-2 gap-4 @2xl:grid-cols-4">
      {totals.map(([name, count, href]) => (
        <Link key={name} href={href} className="rounded-lg border bg-surface px-4 py-3 hover:border-edge">
          <span className="block text-xs font-medium text-soft">{t(name)}</span>
          <span className="text-2xl font-semibold tracking-tight tabular-nums">{format.number(count)}</span>
        </Link>
      ))}
    </div>
  );
}

function DueNext({ queues }: { queues: Queue[] }): ReactNode {
  const t = useTranslations('overview');
  return (
    <Card
      title={t('dueNext')}
      aside={
        <Link href="/queues" className={`${LINK} text-xs`}>
          {t('allQueues')}
        </Link>
      }
    >
      {!queues.length && <CardNote>{t('nothingDelayed')}</CardNote>}
      <div className="divide-y divide-line/60">
        {queues.slice(0, 5).map(({ id, name, counts, nextDueAt }) => (
          <Link key={id} href={queueHref(id)} className={ROW}>
            <Clipped text={name} className="font-medium" />
            <span className="flex-1 whitespace-nowrap text-soft">
              {t('delayedCount', { count: counts.delayed ?? 0 })}
            </span>
            {nextDueAt && <DueIn at={nextDueAt} />}
          </Link>
        ))}
      </div>
    </Card>
  );
}

function RecentFailures(): ReactNode {
  const t = useTranslations('overview');
  const failures = useApi<HistoryList>('/history', { outcome: 'failed', limit: 5 }).data?.items;
  return (
    <Card
      title={t('recentFailures')}
      aside={
        <Link href="/history?outcome=failed" className={`${LINK} text-xs`}>
          {t('allFailures')}
        </Link>
      }
    >
      {failures?.length === 0 && <CardNote>{t('noFailures')}</CardNote>}
      <div className="divide-y divide-line/60">
        {failures?.map(({ id, name, queue, error, endedAt }) => (
          <Link key={id} href={withParams('/history', { outcome: 'failed', entry: id })} className={ROW}>
            <Clipped text={name || (queue ?? '')} className="max-w-2/5 shrink-0 font-medium" />
            <Clipped text={error ?? ''} className="flex-1 text-bad" />
            <span className="whitespace-nowrap text-soft">
              <Relative at={endedAt} />
            </span>
          </Link>
        ))}
      </div>
    </Card>
  );
}
