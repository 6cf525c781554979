'use client';

import { CalendarClock, Plus } from 'lucide-react';
import { parseAsString, useQueryState, useQueryStates } from 'nuqs';
import { type ReactNode, useState } from 'react';
import { useTranslations } from 'use-intl';
import type { Task, TaskList } from '@/lib/schemas/tasks';
import { ConcernBadges } from '../concerns/concern';
import { ConcernFilter } from '../concerns/concern-filter';
import { useHasRole } from '../data/use-api';
import { useWindowedList } from '../data/use-windowed-list';
import { Blank } from '../ui/badge';
import { Button } from '../ui/button';
import { Clipped, type Column, DataTable } from '../ui/data-table';
import { Select } from '../ui/fields';
import { ListEmpty } from '../ui/list-empty';
import { Page, Toolbar } from '../ui/page';
import { SearchBox } from '../ui/search-box';
import { Relative } from '../ui/time';
import { DefinitionDialog } from './definition-dialog';
import { RunStrip } from './run-strip';
import { HostCell, NextRun, ScheduleCell, StateBadge } from './task-cells';
import { TaskPanel } from './task-panel';

const text = parseAsString.withDefault('');
const FILTERS = { q: text, kind: text, concern: text };

export function TasksPage(): ReactNode {
  const t = useTranslations();
  const [filters, setFilters] = useQueryStates(FILTERS);
  const [openId, setOpenId] = useQueryState('task');
  const [adding, setAdding] = useState(false);
  const isAdmin = useHasRole('admin');
  const list = useWindowedList<TaskList>('/tasks', filters);
  const kinds = [...new Set([...(list.result?.kinds ?? []), filters.kind as Task['kind']])].filter(Boolean);

  const columns: Column<Task>[] = [
    {
      title: t('tasks.task'),
      className: 'flex-3',
      cell: ({ name, group }) => (
        <>
          <Clipped text={name} className="max-w-full shrink-0 font-medium" />
          {group && <Clipped text={group} className="text-xs text-soft @max-lg:hidden" />}
        </>
      ),
    },
    {
      title: t('tasks.state'),
      className: 'w-28 @xl:w-36',
      cell: (task) =>
        task.concerns.length ? <ConcernBadges concerns={task.concerns} most={1} /> : <StateBadge task={task} />,
    },
    {
      title: t('locks.kind'),
      className: 'w-22 @max-6xl:hidden',
      cell: ({ kind }) => <Clipped text={t(`tasks.kinds.${kind}`)} className="text-soft" />,
    },
    {
      title: t('schedulers.schedule'),
      className: 'flex-3 @max-4xl:hidden',
      cell: ({ timing }) => <ScheduleCell timing={timing} />,
    },
    {
      title: t('tasks.recent'),
      className: 'w-16 justify-end @xl:w-32',
      cell: ({ slots }) => <RunStrip slots={slots.slice(-16)} />,
    },
    {
      title: t('schedulers.lastRun'),
      className: 'w-22 justify-end whitespace-nowrap @max-3xl:hidden',
      cell: ({ lastRunAt }) => (lastRunAt ? <Relative at={lastRunAt} /> : <Blank />),
    },
    {
      title: t('schedulers.nextRun'),
      className: 'w-22 justify-end @max-lg:hidden',
      cell: (task) => <NextRun task={task} />,
    },
    {
      title: t('tasks.host'),
      className: 'w-32 @max-5xl:hidden',
      cell: ({ host }) => <HostCell host={host} />,
    },
  ];

  return (
    <Page
      title={t('pages.tasks')}
      summary={list.result && t('tasks.count', { count: list.result.total })}
      actions={
        isAdmin && (
          <Button icon={Plus} onClick={() => setAdding(true)}>
            {t('tasks.define.add')}
          </Button>
        )
      }
      panel={openId && <TaskPanel key={openId} id={openId} onClose={() => setOpenId(null)} />}
    >
      <Toolbar>
        <SearchBox label={t('tasks.search')} value={filters.q} onChange={(q) => setFilters({ q })} />
        <ConcernFilter value={filters.concern} onChange={(concern) => setFilters({ concern })} />
        <Select
          aria-label={t('locks.kind')}
          value={filters.kind}
          onChange={(kind) => setFilters({ kind })}
          options={[['', t('locks.allKinds')], ...kinds.map((kind) => [kind, t(`tasks.kinds.${kind}`)] as const)]}
        />
      </Toolbar>
      <DataTable
        label={t('pages.tasks')}
        list={list}
        columns={columns}
        openId={openId}
        onOpen={({ id }) => setOpenId(id)}
        isDimmed={({ stale }) => stale}
        empty={
          <ListEmpty
            fromSources
            icon={CalendarClock}
            title={t('tasks.none')}
            hint={t('tasks.noneHint')}
            onClearFilters={Object.values(filters).some(Boolean) && (() => setFilters(null))}
          />
        }
      />
      {adding && <DefinitionDialog initial={{}} onClose={() => setAdding(false)} />}
    </Page>
  );
}
