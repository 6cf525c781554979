import { Download, ListChecks } from 'lucide-react';
import { parseAsString, useQueryStates } from 'nuqs';
import { type ReactNode, useState } from 'react';
import { useTranslations } from 'use-intl';
import type { Message, Queue } from '@/lib/schemas/queues';
import { ConcernBanner } from '../concerns/concern';
import { apiUrl } from '../data/api';
import { serverNow } from '../data/clock';
import { refresh } from '../data/refresher';
import { Button, buttonClass, ROOMY_LABEL } from '../ui/button';
import { deferred } from '../ui/deferred';
import { Notice } from '../ui/notice';
import { Toolbar } from '../ui/page';
import { SearchBox } from '../ui/search-box';
import { SelectionBar } from '../ui/selection-bar';
import { useSelection } from '../ui/use-selection';
import { type BulkAction, type BulkScope, bulkActionsFor } from './bulk-scope';
import { DueHistogram } from './due-histogram';
import { DueRangeFilter, MESSAGE_FILTERS, NO_RANGE } from './message-filters';
import { labelOfAction } from './message-preview';
import { MessageTable } from './message-table';
import { MoverButton, Remedies, UnmovedBanner } from './remedies';
import { ViewChoice } from './view-choice';

const BulkDialog = deferred(async () => (await import('./bulk-dialog')).BulkDialog);
const FailureGroups = deferred(async () => (await import('./failure-groups')).FailureGroups);
const SearchResults = deferred(async () => (await import('./search-results')).SearchResults);
const SchedulerList = deferred(async () => (await import('../schedulers/scheduler-list')).SchedulerList);

const MOST_SELECTED = 1000;
/** Fewer than this are easier to see in the list itself. */
const FEWEST_IN_HISTOGRAM = 10;

interface QueueMessagesProps {
  queue: Queue;
  canAct: boolean;
  openId: string | null;
  onOpen(id: string): void;
}

/** One queue's messages, with their filters and what can be done to many at once; or its schedulers. */
export function QueueMessages({ queue, canAct, openId, onOpen }: QueueMessagesProps): ReactNode {
  const t = useTranslations('queues');
  const texts = useTranslations('messages');
  const [{ view }, setView] = useQueryStates({ view: parseAsString, scheduler: parseAsString, message: parseAsString });
  const showsSchedulers = view === 'schedulers' && queue.schedulers !== null;
  const [filter, setFilter] = useQueryStates(MESSAGE_FILTERS);
  const selection = useSelection<Message>(MOST_SELECTED);
  const [bulk, setBulk] = useState<{ scope: BulkScope; action?: BulkAction } | null>(null);
  const [hasHistogram] = useState((queue.counts.delayed ?? 0) >= FEWEST_IN_HISTOGRAM);

  const { state, q, dueFrom, dueTo, cause } = filter;
  const filtered = Boolean(q || dueFrom || dueTo || cause);
  const actions = canAct ? bulkActionsFor(queue, state) : [];
  const actOnAll = texts(filtered ? 'bulk.allMatches' : 'bulk.all');
  const table = {
    filter,
    openId,
    selection: actions.length > 0 && selection,
    onClear: filtered && (() => setFilter({ q: null, cause: null, ...NO_RANGE })),
  };

  const views = (
    <ViewChoice
      queue={queue}
      value={showsSchedulers ? 'schedulers' : state}
      onChange={(chosen) => {
        selection.clear();
        void setView({ view: chosen === 'schedulers' ? chosen : null, scheduler: null });
        void setFilter({ state: chosen === 'schedulers' ? null : chosen, cause: null, ...NO_RANGE });
      }}
    />
  );
  const messages = (
    <>
      <Toolbar>
        {views}
        <SearchBox label={t('searchMessages')} value={q} waitMs={350} onChange={(text) => setFilter({ q: text })} />
        {state === 'delayed' && <DueRangeFilter range={filter} onChange={setFilter} />}
        <div className="ml-auto flex gap-1">
          <a
            href={apiUrl(`/queues/${queue.id}/export`, filter)}
            download={`${queue.name}.csv`}
            title={texts('export')}
            className={buttonClass('quiet')}
          >
            <Download size={14} aria-hidden />
            <span className={ROOMY_LABEL}>{texts('export')}</span>
          </a>
          {actions.length > 0 && (
            <Button
              look="quiet"
              icon={ListChecks}
              title={actOnAll}
              disabled={!queue.counts[state]}
              onClick={() =>
                setBulk({
                  scope: {
                    state,
                    q,
                    cause: cause ?? undefined,
                    dueFrom: dueFrom ?? undefined,
                    dueTo: dueTo ?? undefined,
                  },
                })
              }
            >
              <span className={ROOMY_LABEL}>{actOnAll}</span>
            </Button>
          )}
        </div>
      </Toolbar>
      {state === 'delayed' && hasHistogram && !q && (
        <DueHistogram queueId={queue.id} range={{ dueFrom, dueTo }} onChange={setFilter} />
      )}
      {state === 'failed' && (
        <FailureGroups
          queueId={queue.id}
          chosen={cause}
          onChoose={(chosen) => setFilter({ cause: chosen })}
          onAct={canAct && ((chosen, action) => setBulk({ scope: { state, cause: chosen }, action }))}
        />
      )}
      {q || cause ? (
        <SearchResults {...table} queues={[queue]} onOpen={({ messageId }) => onOpen(messageId)} />
      ) : (
        <MessageTable key={state} {...table} queue={queue} onOpen={onOpen} />
      )}
      <SelectionBar selection={selection}>
        {actions.map((action) => (
          <Button
            key={action}
            className={action === 'cancel' ? 'text-bad' : undefined}
            onClick={() => setBulk({ scope: { state, ids: selection.items.map(({ id }) => id) }, action })}
          >
            {texts(`actions.${labelOfAction(action, state)}`)}
          </Button>
        ))}
      </SelectionBar>
    </>
  );

  return (
    <>
      <ConcernBanner concerns={queue.concerns}>
        <Remedies
          queue={queue}
          canAct={canAct}
          onOpenMessage={onOpen}
          onDeliverOverdue={() =>
            setBulk({ scope: { state: 'delayed', dueTo: new Date(serverNow()).toJSON() }, action: 'deliver' })
          }
        />
      </ConcernBanner>
      {queue.readOnlyReason && queue.readOnlyReason !== 'source' && (
        <Notice banner>{t(`obstacles.${queue.readOnlyReason}`)}</Notice>
      )}
      <UnmovedBanner queue={queue} canAct={canAct} />
      {queue.moving && (
        <Notice banner tone="accent">
          <div className="flex flex-wrap items-start justify-between gap-2">
            {texts('remedies.moving')}
            {canAct && <MoverButton queue={queue} />}
          </div>
        </Notice>
      )}
      {showsSchedulers ? (
        <SchedulerList
          queue={queue}
          canAct={canAct}
          views={views}
          onOpen={(scheduler) => setView({ scheduler, message: null })}
        />
      ) : (
        messages
      )}
      {bulk && (
        <BulkDialog
          queue={queue}
          scope={bulk.scope}
          initialAction={bulk.action}
          onClose={(acted) => {
            setBulk(null);
            if (!acted) return;
            selection.clear();
            refresh('message-search');
          }}
        />
      )}
    </>
  );
}
