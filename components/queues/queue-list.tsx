import clsx from 'clsx';
import { Inbox } from 'lucide-react';
import { useRouter } from 'next/navigation';
import { parseAsString, useQueryStates } from 'nuqs';
import type { ReactNode } from 'react';
import { useFormatter, useTranslations } from 'use-intl';
import type { MessageState } from '@/lib/message-states';
import type { QueueList as Listing, Queue } from '@/lib/schemas/queues';
import { ConcernBadges } from '../concerns/concern';
import { useSources } from '../data/use-api';
import { useWindowedList } from '../data/use-windowed-list';
import { queueHref } from '../shell/links';
import { useSourceName } from '../sources/source-state';
import { Badge, Blank } from '../ui/badge';
import { Clipped, type Column, DataTable } from '../ui/data-table';
import { ListEmpty } from '../ui/list-empty';
import { Page, Toolbar } from '../ui/page';
import { SearchBox } from '../ui/search-box';
import { Elapsed } from '../ui/time';
import { DueIn } from './due-in';
import { PauseAll } from './pause-all';
import { QueueGroups } from './queue-groups';
import { QueueTabs } from './queue-tabs';

export function QueueList(): ReactNode {
  const t = useTranslations('queues');
  const pages = useTranslations('pages');
  const format = useFormatter();
  const router = useRouter();
  const severalSources = useSources().length > 1;
  const sourceName = useSourceName();
  const [{ q, group }, setFilter] = useQueryStates({
    q: parseAsString.withDefault(''),
    group: parseAsString.withDefault(''),
  });
  const list = useWindowedList<Listing>('/queues', { q, group });

  const count = (state: MessageState, hidden: string): Column<Queue> => ({
    title: t(`states.${state}`),
    className: `w-16 justify-end @3xl:w-20 ${hidden}`,
    cell: ({ counts }) => {
      const size = counts[state];
      if (size === undefined) return <Blank />;
      return <span className={clsx(size ? state === 'failed' && 'text-bad' : 'text-soft')}>{format.number(size)}</span>;
    },
  });
  const columns: (Column<Queue> | false)[] = [
    {
      title: t('queue'),
      className: 'flex-1 overflow-hidden',
      cell: ({ name, prefix, paused, concerns, readOnlyReason }) => (
        <>
          <Clipped text={name} className="min-w-16 font-medium" />
          {prefix && prefix !== 'bull' && <Clipped text={prefix} className="text-xs text-soft" />}
          {paused && <Badge>{t('paused')}</Badge>}
          {readOnlyReason && readOnlyReason !== 'source' && <Badge>{t('readOnly')}</Badge>}
          <ConcernBadges concerns={concerns} />
        </>
      ),
    },
    severalSources && {
      title: t('source'),
      className: 'w-28 @max-5xl:hidden',
      cell: ({ source }) => <Clipped text={sourceName(source)} className="text-soft" />,
    },
    {
      title: t('kind'),
      className: 'w-18 @max-5xl:hidden',
      cell: ({ kind }) => <span className="text-soft">{t(`kinds.${kind}`)}</span>,
    },
    count('delayed', ''),
    {
      title: t('nextDue'),
      className: 'w-28 justify-end @max-xl:hidden',
      cell: ({ nextDueAt }) => (nextDueAt ? <DueIn at={nextDueAt} /> : <Blank />),
    },
    count('waiting', '@max-md:hidden'),
    {
      title: t('waitingFor'),
      className: 'w-24 justify-end whitespace-nowrap @max-[75rem]:hidden',
      cell: ({ waitingSince }) => (waitingSince ? <Elapsed since={waitingSince} /> : <Blank />),
    },
    count('active', '@max-4xl:hidden'),
    count('failed', '@max-lg:hidden'),
    count('completed', '@max-[75rem]:hidden'),
    {
      title: t('workers'),
      className: 'w-18 justify-end @max-4xl:hidden',
      cell: ({ workers, kind }) => workers ?? <Blank title={kind === 'redisson' ? undefined : t('workersUnknown')} />,
    },
  ];

  return (
    <Page title={pages('queues')} summary={list.result && format.number(list.result.total)} actions={<QueueTabs />}>
      <Toolbar>
        <SearchBox label={t('search')} value={q} onChange={(text) => setFilter({ q: text })} />
        <QueueGroups
          groups={list.result?.groups ?? []}
          chosen={group}
          onChoose={(name) => setFilter({ group: name })}
        />
        <PauseAll filter={{ q, group }} />
      </Toolbar>
      <DataTable
        label={pages('queues')}
        list={list}
        columns={columns}
        onOpen={({ id }) => router.push(queueHref(id))}
        isDimmed={({ stale }) => stale}
        empty={
          <ListEmpty
            fromSources
            icon={Inbox}
            title={t('none')}
            hint={t('noneHint')}
            onClearFilters={Boolean(q || group) && (() => setFilter(null))}
          />
        }
      />
    </Page>
  );
}
