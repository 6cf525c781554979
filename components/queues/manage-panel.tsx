import { Pause, Play } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useFormatter, useTranslations } from 'use-intl';
import type { MessageState } from '@/lib/message-states';
import type { QueueSetup } from '@/lib/schemas/queue-controls';
import type { Queue } from '@/lib/schemas/queues';
import { send } from '../data/api';
import { useAction } from '../data/use-action';
import { useApi, useHasRole } from '../data/use-api';
import { LINK } from '../shell/links';
import { useSourceName } from '../sources/source-state';
import { Button } from '../ui/button';
import { Clipped } from '../ui/data-table';
import { Facts } from '../ui/facts';
import { ErrorNotice, Notice } from '../ui/notice';
import { Section, SidePanel } from '../ui/side-panel';
import { Relative, useDuration } from '../ui/time';
import { BulkDialog } from './bulk-dialog';
import { LimitsDialog, ObliterateDialog } from './manage-dialogs';

const EMPTIABLE: MessageState[] = ['waiting', 'prioritized', 'delayed', 'completed', 'failed'];

/** A queue as a whole: its workers, its limits, and ways to empty it. */
export function ManagePanel({ queue, canAct, onClose }: { queue: Queue; canAct: boolean; onClose(): void }): ReactNode {
  const t = useTranslations('manage');
  const states = useTranslations('queues.states');
  const [format, duration, sourceName] = [useFormatter(), useDuration(), useSourceName()];
  const isAdmin = useHasRole('admin');
  // Listing the server's clients is costly, so it is read again only when their number has changed.
  const { data: setup, error } = useApi<QueueSetup>(`/queues/${queue.id}/setup`, { workers: queue.workers });
  const [dialog, setDialog] = useState<MessageState | 'limits' | 'obliterate' | null>(null);
  const close = (): void => setDialog(null);
  const toggle = useAction(() => send('POST', `/queues/${queue.id}/${queue.paused ? 'resume' : 'pause'}`), {
    changes: ['queues'],
  });
  const endWindow = useAction(() => send('POST', `/queues/${queue.id}/end-rate-window`), { changes: ['setup'] });
  const { concurrency, rateLimit, rateWindowEndsAt, workers } = setup ?? {};

  return (
    <SidePanel
      title={queue.name}
      onClose={onClose}
      footer={
        canAct && (
          <>
            <Button icon={queue.paused ? Play : Pause} disabled={toggle.isPending} onClick={() => toggle.mutate()}>
              {t(queue.paused ? 'resume' : 'pause')}
            </Button>
            {isAdmin && (
              <Button look="quiet" className="ml-auto text-bad!" onClick={() => setDialog('obliterate')}>
                {t('obliterate')}
              </Button>
            )}
          </>
        )
      }
    >
      <ErrorNotice error={error ?? toggle.error ?? endWindow.error} />
      <Facts
        facts={[
          [t('source'), sourceName(queue.source)],
          [t('prefix'), queue.prefix],
          [t('version'), setup?.version],
          [t('maxEvents'), setup?.maxEvents && format.number(setup.maxEvents)],
        ]}
      />
      {setup && (
        <>
          <Section title={t('workers')}>
            {!workers?.length && (
              <Notice tone={workers ? 'warn' : 'neutral'}>{t(workers ? 'noWorker' : 'workersUnknown')}</Notice>
            )}
            <ul className="divide-y">
              {workers?.map(({ address, name, connectedAt }) => (
                <li key={address} className="flex h-8 items-center gap-3 text-xs tabular-nums">
                  <span className="font-mono">{address}</span>
                  <Clipped text={name ?? ''} className="flex-1 font-medium" />
                  <span className="whitespace-nowrap text-soft">
                    {t.rich('connected', { when: () => <Relative at={connectedAt} /> })}
                  </span>
                </li>
              ))}
            </ul>
          </Section>
          {queue.kind === 'bullmq' && (
            <Section
              title={t('limits')}
              aside={
                canAct && (
                  <button type="button" className={LINK} onClick={() => setDialog('limits')}>
                    {t('changeLimits')}
                  </button>
                )
              }
            >
              <Facts
                facts={[
                  [t('concurrency'), concurrency ?? t('noLimit')],
                  [
                    t('rate'),
                    rateLimit
                      ? t('perDuration', { max: rateLimit.max, duration: duration(rateLimit.durationMs, true) })
                      : t('noLimit'),
                  ],
                  [
                    t('window'),
                    rateWindowEndsAt && (
                      <>
                        {t.rich('windowEnds', { when: () => <Relative at={rateWindowEndsAt} /> })}
                        {canAct && (
                          <button type="button" className={`${LINK} ml-3`} onClick={() => endWindow.mutate()}>
                            {t('endWindow')}
                          </button>
                        )}
                      </>
                    ),
                  ],
                ]}
              />
            </Section>
          )}
        </>
      )}
      {canAct && (
        <Section title={t('emptying')}>
          <ul className="divide-y">
            {EMPTIABLE.map((state) => (
              <li key={state} className="flex h-10 items-center gap-2">
                {states(state)}
                <span className="flex-1 text-soft tabular-nums">{format.number(queue.counts[state] ?? 0)}</span>
                <Button className="h-7!" disabled={!queue.counts[state]} onClick={() => setDialog(state)}>
                  {t(state === 'completed' || state === 'failed' ? 'clean' : 'drain')}
                </Button>
              </li>
            ))}
          </ul>
        </Section>
      )}
      {dialog === 'limits' && setup && <LimitsDialog queue={queue} limits={setup} onClose={close} />}
      {dialog === 'obliterate' && <ObliterateDialog queue={queue} onClose={close} />}
      {dialog && dialog !== 'limits' && dialog !== 'obliterate' && (
        <BulkDialog queue={queue} scope={{ state: dialog }} initialAction="cancel" onClose={close} />
      )}
    </SidePanel>
  );
}
