'use client';

import { History } from 'lucide-react';
import { parseAsString, parseAsStringLiteral, useQueryState, useQueryStates } from 'nuqs';
import { type ReactNode, useMemo } from 'react';
import { useTranslations } from 'use-intl';
import { holderLabel } from '@/lib/holder-id';
import { HISTORY_OUTCOMES } from '@/lib/outcomes';
import { PERIOD_HOURS, PERIODS } from '@/lib/periods';
import type { HistoryEntry, HistoryList } from '@/lib/schemas/history';
import { SUBJECT_ICONS } from '../concerns/subject-icons';
import { serverNow } from '../data/clock';
import { useWindowedList } from '../data/use-windowed-list';
import { LINK } from '../shell/links';
import { Badge } from '../ui/badge';
import { Clipped, type Column, DataTable } from '../ui/data-table';
import { Choice, Select } from '../ui/fields';
import { FilterChip } from '../ui/filter-chip';
import { ListEmpty } from '../ui/list-empty';
import { Notice } from '../ui/notice';
import { Page, Toolbar } from '../ui/page';
import { SearchBox } from '../ui/search-box';
import { Time, useTimeText } from '../ui/time';
import { Gaps } from './gaps';
import { OutcomeBadge, Took } from './history-cells';
import { HistoryPanel } from './history-panel';
import { HistoryTabs } from './history-tabs';

const text = parseAsString.withDefault('');
const FILTERS = {
  q: text,
  type: text,
  outcome: text,
  subject: text,
  pattern: text,
  holderGroup: text,
  from: text,
  to: text,
  period: parseAsStringLiteral(PERIODS),
};

export function HistoryPage(): ReactNode {
  const t = useTranslations('history');
  const pages = useTranslations('pages');
  const [filters, setFilters] = useQueryStates(FILTERS);
  const timeText = useTimeText();
  const [openId, setOpenId] = useQueryState('entry');
  const { period, ...params } = filters;
  const from = useMemo(() => period && new Date(serverNow() - PERIOD_HOURS[period] * 3_600_000).toJSON(), [period]);
  const list = useWindowedList<HistoryList>('/history', { ...params, from: from || params.from });
  const { total = 0, totalExact, searchedBackTo, gaps = [], items: [first] = [] } = list.result ?? {};

  const columns: Column<HistoryEntry>[] = [
    { title: t('ended'), className: 'w-48 @max-2xl:hidden', cell: ({ endedAt }) => <Time at={endedAt} /> },
    { title: t('outcome'), className: 'w-20', cell: ({ outcome }) => <OutcomeBadge outcome={outcome} /> },
    { title: t('name'), className: 'flex-1', cell: (entry) => <Subject entry={entry} /> },
    { title: t('took'), className: 'w-18 justify-end', cell: (entry) => <Took entry={entry} /> },
    {
      title: t('detail'),
      className: 'flex-1 @max-3xl:hidden',
      cell: ({ error, payload, holder, holderName, attempts }) => (
        <>
          {(attempts ?? 0) > 1 && <Badge>{t('attemptCount', { count: attempts ?? 0 })}</Badge>}
          {error && <Clipped text={error} className="text-bad" />}
          {!error && payload && <Clipped text={payload} className="font-mono text-xs text-soft" />}
          {holder && <Clipped text={holderLabel(holder, holderName)} className="font-mono text-xs text-soft" />}
        </>
      ),
    },
  ];

  return (
    <Page
      title={pages('history')}
      summary={list.result && t(totalExact ? 'count' : 'countCapped', { count: total })}
      actions={<HistoryTabs />}
      panel={openId && <HistoryPanel key={openId} id={openId} onClose={() => setOpenId(null)} />}
    >
      <Toolbar>
        <SearchBox label={t('search')} value={filters.q} waitMs={250} onChange={(q) => setFilters({ q })} />
        <Choice
          label={t('type')}
          value={filters.type}
          onChange={(type) => setFilters({ type })}
          options={[
            ['', t('all')],
            ['job', t('jobs')],
            ['message', t('messages')],
            ['lock', pages('locks')],
            ['task', pages('tasks')],
          ]}
        />
        <Select
          aria-label={t('outcome')}
          value={filters.outcome}
          onChange={(outcome) => setFilters({ outcome })}
          options={[
            ['', t('anyOutcome')],
            ...HISTORY_OUTCOMES.map((outcome) => [outcome, t(`outcomes.${outcome}`)] as const),
          ]}
        />
        <Select
          aria-label={t('period')}
          value={period ?? ''}
          onChange={(chosen) => setFilters({ period: chosen || null })}
          options={[['', t('anyTime')], ...PERIODS.map((each) => [each, t(`periods.${each}`)] as const)]}
        />
        {filters.subject && (
          <FilterChip
            text={first ? t('only', { name: first.queue ?? first.name }) : t('oneSubject')}
            onRemove={() => setFilters({ subject: null })}
          />
        )}
        {(['pattern', 'holderGroup'] as const).map(
          (name) =>
            filters[name] && (
              <FilterChip key={name} text={filters[name]} onRemove={() => setFilters({ [name]: null })} />
            ),
        )}
        {(filters.from || filters.to) && (
          <FilterChip
            text={[filters.from, filters.to].map((end) => (Date.parse(end) ? timeText(end) : '…')).join(' – ')}
            onRemove={() => setFilters({ from: null, to: null })}
          />
        )}
      </Toolbar>
      <Gaps gaps={gaps} />
      {searchedBackTo && (
        <Notice banner>
          {t('searchedBackTo', { time: timeText(searchedBackTo) })}{' '}
          <button type="button" className={LINK} onClick={() => setFilters({ to: searchedBackTo })}>
            {t('searchEarlier')}
          </button>
        </Notice>
      )}
      <DataTable
        label={pages('history')}
        list={list}
        columns={columns}
        openId={openId}
        onOpen={({ id }) => setOpenId(id)}
        empty={
          <ListEmpty
            icon={History}
            title={t('none')}
            hint={t('noneHint')}
            onClearFilters={Object.values(filters).some(Boolean) && (() => setFilters(null))}
          />
        }
      />
    </Page>
  );
}

function Subject({ entry: { type, name, queue, jobId } }: { entry: HistoryEntry }): ReactNode {
  const t = useTranslations('history');
  const Icon = SUBJECT_ICONS[type === 'job' || type === 'message' ? 'queue' : type];
  return (
    <>
      <Icon size={13} className="shrink-0 text-soft" role="img" aria-label={t(`types.${type}`)} />
      <Clipped text={name || t('unnamed')} className="max-w-4/5 shrink-0 font-medium" />
      {queue && <Clipped text={`${queue === name ? '' : queue} #${jobId}`} className="text-soft" />}
    </>
  );
}
