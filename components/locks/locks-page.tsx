'use client';

import { LockOpen } from 'lucide-react';
import { parseAsBoolean, parseAsString, useQueryState, useQueryStates } from 'nuqs';
import { type ReactNode, useState } from 'react';
import { useTranslations } from 'use-intl';
import { MAX_LOCKS_PER_RELEASE } from '@/lib/limits';
import type { Lock, LockList, LockSort } from '@/lib/schemas/locks';
import { ConcernBadges } from '../concerns/concern';
import { ConcernFilter } from '../concerns/concern-filter';
import { useHasRole, useSources } from '../data/use-api';
import { useWindowedList } from '../data/use-windowed-list';
import { useSourceName } from '../sources/source-state';
import { Badge, Blank } from '../ui/badge';
import { Button } from '../ui/button';
import { Clipped, type Column, DataTable } from '../ui/data-table';
import { Select } from '../ui/fields';
import { FilterChip } from '../ui/filter-chip';
import { ListEmpty } from '../ui/list-empty';
import { Page, Toolbar } from '../ui/page';
import { SearchBox } from '../ui/search-box';
import { SelectionBar } from '../ui/selection-bar';
import { useSelection } from '../ui/use-selection';
import { HeldFor, HolderCell, TimeToLive, WaitersCell } from './lock-cells';
import { LockPanel } from './lock-panel';
import { LockTabs } from './lock-tabs';
import { ReleaseSeveralDialog } from './release-several-dialog';

const text = parseAsString.withDefault('');
const FILTERS = { q: text, kind: text, source: text, concern: text, pattern: text, holder: text };
const ORDER = { sort: parseAsString.withDefault('worst'), reverse: parseAsBoolean.withDefault(false) };

export function LocksPage(): ReactNode {
  const t = useTranslations('locks');
  const pages = useTranslations('pages');
  const [filters, setFilters] = useQueryStates(FILTERS);
  const [order, setOrder] = useQueryStates(ORDER);
  const [openId, setOpenId] = useQueryState('lock');
  const sources = useSources();
  const sourceName = useSourceName();
  const list = useWindowedList<LockList>('/locks', { ...filters, ...order });
  const isAdmin = useHasRole('admin');
  const selection = useSelection<Lock>(MAX_LOCKS_PER_RELEASE);
  const [releasing, setReleasing] = useState(false);
  const filtered = Object.values(filters).some(Boolean);

  const sortBy = (sort: LockSort, largestFirst: boolean): Column<Lock>['sort'] => ({
    direction: order.sort !== sort ? undefined : largestFirst === order.reverse ? 'ascending' : 'descending',
    toggle: () => setOrder({ sort, reverse: order.sort === sort && !order.reverse }),
  });
  const columns: (Column<Lock> | false)[] = [
    {
      title: t('name'),
      className: 'flex-3',
      sort: sortBy('name', false),
      cell: ({ name, kind, concerns }) => (
        <>
          <Clipped text={name} className="font-medium" />
          {/* Recipes on one path share its name, so they need their kind even where its column is hidden. */}
          {concerns.some(({ code }) => code === 'mixed-recipes') && (
            <Clipped text={t(`kinds.${kind}.name`)} className="flex-1 text-xs text-soft @max-lg:hidden @4xl:hidden" />
          )}
        </>
      ),
    },
    {
      title: t('concerns'),
      className: 'w-30 overflow-hidden @lg:w-40',
      sort: sortBy('worst', true),
      cell: ({ concerns }) => <ConcernBadges concerns={concerns} most={1} />,
    },
    sources.length > 1 && {
      title: t('source'),
      className: 'w-28 @max-6xl:hidden',
      cell: ({ source, alsoOn }) => (
        <>
          <Clipped text={sourceName(source)} className="text-soft" />
          {alsoOn.length > 0 && <Badge>+{alsoOn.length}</Badge>}
        </>
      ),
    },
    {
      title: t('kind'),
      className: 'w-36 @max-4xl:hidden',
      cell: ({ kind }) => <Clipped text={t(`kinds.${kind}.name`)} className="text-soft" />,
    },
    { title: t('holder'), className: 'flex-2 @max-3xl:hidden', cell: (lock) => <HolderCell lock={lock} /> },
    {
      title: t('heldFor'),
      className: 'w-22 justify-end @max-lg:hidden',
      sort: sortBy('held', true),
      cell: (lock) => (lock.holderCount || !lock.queue.length ? <HeldFor lock={lock} /> : <Blank />),
    },
    {
      title: t('ttl'),
      className: 'w-18 justify-end @md:w-28 @4xl:w-36',
      sort: sortBy('ttl', false),
      cell: (lock) => <TimeToLive lock={lock} />,
    },
    {
      title: t('waiting'),
      className: 'w-14 justify-end @max-xl:hidden',
      sort: sortBy('waiters', true),
      cell: (lock) => <WaitersCell lock={lock} />,
    },
  ];

  return (
    <Page
      title={pages('locks')}
      summary={list.result && t(filtered ? 'matching' : 'held', { count: list.result.total })}
      actions={<LockTabs />}
      panel={openId && <LockPanel key={openId} id={openId} onClose={() => setOpenId(null)} />}
    >
      <Toolbar>
        <SearchBox label={t('search')} value={filters.q} onChange={(q) => setFilters({ q })} />
        <ConcernFilter value={filters.concern} onChange={(concern) => setFilters({ concern })} />
        <Select
          aria-label={t('kind')}
          value={filters.kind}
          onChange={(kind) => setFilters({ kind })}
          options={[
            ['', t('allKinds')],
            ...[...new Set([...(list.result?.kinds ?? []), filters.kind as Lock['kind']])]
              .filter(Boolean)
              .map((kind) => [kind, t(`kinds.${kind}.name`)] as const),
          ]}
        />
        {sources.length > 1 && (
          <Select
            aria-label={t('source')}
            value={filters.source}
            onChange={(source) => setFilters({ source })}
            options={[['', t('allSources')], ...sources.map(({ id, name }) => [id, name] as const)]}
          />
        )}
        {(['pattern', 'holder'] as const).map(
          (name) =>
            filters[name] && (
              <FilterChip key={name} text={filters[name]} onRemove={() => setFilters({ [name]: null })} />
            ),
        )}
      </Toolbar>
      <DataTable
        label={pages('locks')}
        list={list}
        columns={columns}
        openId={openId}
        onOpen={({ id }) => setOpenId(id)}
        selection={isAdmin && selection}
        isDimmed={({ stale }) => stale}
        empty={
          <ListEmpty
            fromSources
            icon={LockOpen}
            title={t('none')}
            hint={t('noneHint')}
            onClearFilters={filtered && (() => setFilters(null))}
          />
        }
      />
      <SelectionBar selection={selection}>
        <Button icon={LockOpen} className="text-bad" onClick={() => setReleasing(true)}>
          {t('forceRelease')}
        </Button>
      </SelectionBar>
      {releasing && (
        <ReleaseSeveralDialog
          locks={selection.items}
          onClose={(released) => {
            setReleasing(false);
            if (released) selection.clear();
          }}
        />
      )}
    </Page>
  );
}
