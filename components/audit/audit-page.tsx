'use client';

import { ScrollText } from 'lucide-react';
import { parseAsString, useQueryState } from 'nuqs';
import type { ReactNode } from 'react';
import { useTranslations } from 'use-intl';
import type { AuditEntry } from '@/lib/schemas/audit';
import type { List } from '@/lib/schemas/common';
import { useWindowedList } from '../data/use-windowed-list';
import { Badge } from '../ui/badge';
import { Clipped, type Column, DataTable } from '../ui/data-table';
import { ListEmpty } from '../ui/list-empty';
import { Page, Toolbar } from '../ui/page';
import { SearchBox } from '../ui/search-box';
import { Time } from '../ui/time';
import { AuditPanel } from './audit-panel';
import { Outcome } from './outcome';

export function AuditPage(): ReactNode {
  const t = useTranslations('audit');
  const pages = useTranslations('pages');
  const [q, setQ] = useQueryState('q', parseAsString.withDefault(''));
  const [openId, setOpenId] = useQueryState('entry');
  const list = useWindowedList<List<AuditEntry>>('/audit', { q });

  const columns: Column<AuditEntry>[] = [
    { title: t('when'), className: 'w-48 @max-2xl:hidden', cell: ({ at }) => <Time at={at} /> },
    {
      title: t('who'),
      className: 'w-44 @max-3xl:hidden',
      cell: ({ user, via }) => (
        <>
          <Clipped text={user} />
          {via === 'token' && <Badge>{t('via.token')}</Badge>}
        </>
      ),
    },
    { title: t('action'), className: 'w-28 @lg:w-34', cell: ({ action }) => <Clipped text={t(`actions.${action}`)} /> },
    {
      title: t('target'),
      className: 'flex-1',
      cell: ({ target }) => <Clipped text={target} className="font-medium" />,
    },
    {
      title: t('reason'),
      className: 'flex-1 @max-4xl:hidden',
      cell: ({ reason, error }) => <Clipped text={reason ?? error ?? ''} className="text-soft" />,
    },
    { title: t('outcome'), className: 'w-20', cell: ({ outcome }) => <Outcome outcome={outcome} /> },
  ];

  return (
    <Page
      title={pages('audit')}
      summary={list.result && t('count', { count: list.result.total })}
      panel={openId && <AuditPanel key={openId} id={openId} onClose={() => setOpenId(null)} />}
    >
      <Toolbar>
        <SearchBox label={t('search')} value={q} onChange={setQ} />
      </Toolbar>
      <DataTable
        label={pages('audit')}
        list={list}
        columns={columns}
        openId={openId}
        onOpen={({ id }) => setOpenId(id)}
        empty={<ListEmpty icon={ScrollText} title={t('none')} onClearFilters={q !== '' && (() => setQ(null))} />}
      />
    </Page>
  );
}
