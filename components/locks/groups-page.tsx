'use client';

import clsx from 'clsx';
import { History, ListFilter, Lock, Shapes, Tag } from 'lucide-react';
import Link from 'next/link';
import { parseAsString, useQueryStates } from 'nuqs';
import { type ReactNode, useEffect, useState } from 'react';
import { useFormatter, useTranslations } from 'use-intl';
import { shortHolder } from '@/lib/holder-id';
import type { GroupList, GroupQuery, LockGroup } from '@/lib/schemas/lock-groups';
import { withParams } from '../data/api';
import { refresh } from '../data/refresher';
import { useHasRole, useSources } from '../data/use-api';
import { useWindowedList } from '../data/use-windowed-list';
import { RuleDialog } from '../rules/rule-dialog';
import { useSourceName } from '../sources/source-state';
import { Badge, Blank } from '../ui/badge';
import { Button, buttonClass } from '../ui/button';
import { Clipped, type Column, DataTable } from '../ui/data-table';
import { Facts } from '../ui/facts';
import { Select } from '../ui/fields';
import { ListEmpty } from '../ui/list-empty';
import { Page, Toolbar } from '../ui/page';
import { SearchBox } from '../ui/search-box';
import { SidePanel } from '../ui/side-panel';
import { useDuration, useTimeText } from '../ui/time';
import { LockTabs } from './lock-tabs';
import { NameHolderDialog } from './name-holder-dialog';

type Grouping = 'pattern' | 'holder';
type Figure = GroupQuery['sort'] | 'holdsPerMinute';

const VIEW = {
  q: parseAsString.withDefault(''),
  hours: parseAsString.withDefault('24'),
  sort: parseAsString.withDefault('holds'),
  group: parseAsString,
};
const PERIODS = [
  ['1', 'hour'],
  ['24', 'day'],
  ['168', 'week'],
] as const;
const REFRESH_MS = 3000;
const FIGURES: [Figure, hiddenWhen: string][] = [
  ['held', ''],
  ['holds', '@max-md:hidden'],
  ['holdsPerMinute', '@max-4xl:hidden'],
  ['p50Ms', '@max-3xl:hidden'],
  ['p95Ms', ''],
  ['maxMs', '@max-xl:hidden'],
  ['contended', '@max-2xl:hidden'],
  ['expired', '@max-4xl:hidden'],
];

export const PatternsPage = (): ReactNode => <GroupsPage grouping="pattern" />;
export const HoldersPage = (): ReactNode => <GroupsPage grouping="holder" />;

function useFigure(): (group: LockGroup, figure: Figure) => ReactNode {
  const [format, duration] = [useFormatter(), useDuration()];
  return (group, figure) => {
    const value = group[figure];
    if (value === null) return <Blank />;
    if (figure.endsWith('Ms')) return duration(value, true);
    const share = figure === 'contended' || figure === 'expired';
    const text = share
      ? format.number(value / (group.holds || 1), { style: 'percent', maximumSignificantDigits: 2 })
      : format.number(value, { maximumFractionDigits: value < 10 ? 1 : 0 });
    return <span className={clsx(value ? figure === 'expired' && 'text-warn' : 'text-soft')}>{text}</span>;
  };
}

function GroupsPage({ grouping }: { grouping: Grouping }): ReactNode {
  const t = useTranslations('locks.groups');
  const all = useTranslations();
  const [{ group: openId, ...view }, setView] = useQueryStates(VIEW);
  const [figureOf, timeText, sourceName] = [useFigure(), useTimeText(), useSourceName()];
  const severalSources = useSources().length > 1;
  const topic = `lock-${grouping}s`;
  const list = useWindowedList<GroupList>(`/${topic}`, view);
  const open = list.result?.items.find(({ id }) => id === openId);
  // These are sums over hours, which need not follow each single change.
  useEffect(() => {
    const timer = window.setInterval(refresh, REFRESH_MS, topic);
    return () => window.clearInterval(timer);
  }, [topic]);

  const columns: Column<LockGroup>[] = [
    {
      title: t(grouping),
      className: 'flex-1',
      cell: ({ name, label, source }) => (
        <>
          <Clipped
            text={name === '*' ? t('others') : (label ?? name)}
            className={label || grouping === 'pattern' ? 'font-medium' : 'font-mono text-xs'}
          />
          {label && <Clipped text={shortHolder(name)} className="font-mono text-xs text-soft" />}
          {severalSources && <Badge>{sourceName(source)}</Badge>}
        </>
      ),
    },
    ...FIGURES.map(
      ([figure, hidden]): Column<LockGroup> => ({
        title: t(`figures.${figure}`),
        className: `w-16 justify-end @3xl:w-20 ${hidden}`,
        cell: (group) => figureOf(group, figure),
        sort:
          figure === 'holdsPerMinute'
            ? undefined
            : { direction: view.sort === figure ? 'descending' : undefined, toggle: () => setView({ sort: figure }) },
      }),
    ),
  ];

  return (
    <Page
      title={all('pages.locks')}
      actions={<LockTabs />}
      panel={open && <GroupPanel group={open} grouping={grouping} onClose={() => setView({ group: null })} />}
    >
      <Toolbar>
        <SearchBox label={t(`search.${grouping}`)} value={view.q} onChange={(q) => setView({ q })} />
        <Select
          aria-label={all('history.period')}
          value={view.hours}
          onChange={(hours) => setView({ hours })}
          options={PERIODS.map(([hours, name]) => [hours, all(`history.periods.${name}`)])}
        />
        {list.result && <span className="text-xs text-soft">{t('since', { time: timeText(list.result.from) })}</span>}
      </Toolbar>
      <DataTable
        label={t(grouping)}
        list={list}
        columns={columns}
        openId={openId}
        onOpen={({ id }) => setView({ group: id })}
        empty={
          <ListEmpty
            fromSources
            icon={Shapes}
            title={t('none')}
            hint={t(`noneHint.${grouping}`)}
            onClearFilters={view.q !== '' && (() => setView({ q: null }))}
          />
        }
      />
    </Page>
  );
}

function GroupPanel({
  group,
  grouping,
  onClose,
}: {
  group: LockGroup;
  grouping: Grouping;
  onClose(): void;
}): ReactNode {
  const t = useTranslations('locks');
  const figureOf = useFigure();
  const isAdmin = useHasRole('admin');
  const [editing, setEditing] = useState(false);
  const { name, label, source } = group;
  const stopEditing = (): void => setEditing(false);
  const byPattern = grouping === 'pattern';
  return (
    <SidePanel
      title={label ?? name}
      onClose={onClose}
      footer={
        name !== '*' && (
          <>
            <Link href={withParams('/locks', { [grouping]: name, source })} className={buttonClass()}>
              <Lock size={14} aria-hidden />
              {t('tabs.held')}
            </Link>
            <Link
              href={withParams('/history', { [byPattern ? 'pattern' : 'holderGroup']: name })}
              className={buttonClass()}
            >
              <History size={14} aria-hidden />
              {t('allHistory')}
            </Link>
            {isAdmin && (
              <Button look="quiet" icon={byPattern ? ListFilter : Tag} onClick={() => setEditing(true)}>
                {t(byPattern ? 'addRule' : 'naming.action')}
              </Button>
            )}
          </>
        )
      }
    >
      <Facts
        facts={[
          ...FIGURES.map(([figure]) => [t(`groups.figures.${figure}`), figureOf(group, figure)] as const),
          [t('groups.forced'), group.forced],
        ]}
      />
      <p className="text-xs text-soft">{t('groups.method')}</p>
      {editing &&
        (byPattern ? (
          <RuleDialog initial={{ pattern: name }} onClose={stopEditing} />
        ) : (
          <NameHolderDialog holder={name} current={label} onClose={stopEditing} />
        ))}
    </SidePanel>
  );
}
