'use client';

import { Search } from 'lucide-react';
import { useRouter } from 'next/navigation';
import { useQueryStates } from 'nuqs';
import type { ReactNode } from 'react';
import { useTranslations } from 'use-intl';
import { MESSAGE_STATES } from '@/lib/message-states';
import type { List } from '@/lib/schemas/common';
import type { Queue } from '@/lib/schemas/queues';
import { useApi } from '../data/use-api';
import { queueHref } from '../shell/links';
import { Select } from '../ui/fields';
import { Empty, Page, Toolbar } from '../ui/page';
import { SearchBox } from '../ui/search-box';
import { DueRangeFilter, MESSAGE_FILTERS, NO_RANGE } from './message-filters';
import { QueueTabs } from './queue-tabs';
import { SearchResults } from './search-results';

/** Searches every queue. */
export function SearchPage(): ReactNode {
  const t = useTranslations('queues');
  const pages = useTranslations('pages');
  const router = useRouter();
  const [filter, setFilter] = useQueryStates(MESSAGE_FILTERS);
  const { q, state } = filter;
  const all = useApi<List<Queue>>('/queues', { limit: 1000 }).data?.items ?? [];
  // In a fixed order, so that a queue's changing concerns do not start the search again.
  const queues = all.filter(({ counts }) => counts[state] !== undefined).sort((a, b) => a.id.localeCompare(b.id));

  return (
    <Page title={pages('queues')} actions={<QueueTabs />}>
      <Toolbar>
        <SearchBox label={t('searchMessages')} value={q} waitMs={350} onChange={(text) => setFilter({ q: text })} />
        <Select
          aria-label={t('state')}
          value={state}
          onChange={(chosen) => setFilter({ state: chosen, ...NO_RANGE })}
          options={MESSAGE_STATES.map((each) => [each, t(`states.${each}`)])}
        />
        {state === 'delayed' && <DueRangeFilter range={filter} onChange={setFilter} />}
      </Toolbar>
      {q && queues.length ? (
        <SearchResults
          queues={queues}
          filter={filter}
          onClear={() => setFilter(null)}
          onOpen={({ queue, messageId }) => router.push(queueHref(queue.id, { ...filter, message: messageId }))}
        />
      ) : (
        <Empty icon={Search} title={t('searchAll')}>
          {t('searchAllHint')}
        </Empty>
      )}
    </Page>
  );
}
