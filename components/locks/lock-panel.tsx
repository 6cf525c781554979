import { CalendarClock, ListFilter, LockOpen } from 'lucide-react';
import dynamic from 'next/dynamic';
import Link from 'next/link';
import { type ReactNode, useState } from 'react';
import { useTranslations } from 'use-intl';
import { ZOOKEEPER_KINDS } from '@/lib/lock-kinds';
import type { HistoryList } from '@/lib/schemas/history';
import type { Lock } from '@/lib/schemas/locks';
import { AlertLink } from '../concerns/alert-link';
import { ConcernNotices } from '../concerns/concern';
import { withParams } from '../data/api';
import { useApi, useHasRole } from '../data/use-api';
import { RuleDialog } from '../rules/rule-dialog';
import { LINK } from '../shell/links';
import { useSourceName } from '../sources/source-state';
import { Badge } from '../ui/badge';
import { Button } from '../ui/button';
import { Facts } from '../ui/facts';
import { ErrorNotice, Notice } from '../ui/notice';
import { Skeleton } from '../ui/page';
import { Section, SidePanel } from '../ui/side-panel';
import { Relative, Time } from '../ui/time';
import { useKeys } from '../ui/use-keys';
import { HoldTimeline } from './hold-timeline';
import { HoldersSection } from './holders-section';
import { LastRelease } from './last-release';
import { HeldFor, TimeToLive } from './lock-cells';
import { NodeLink } from './node-link';
import { QueueSection } from './queue-section';
import { ReleaseDialog, type Seen } from './release-dialog';
import { isBeingRenewed } from './release-warning';

const DefinitionDialog = dynamic(async () => (await import('../tasks/definition-dialog')).DefinitionDialog);

export function LockPanel({ id, onClose }: { id: string; onClose(): void }): ReactNode {
  const t = useTranslations('locks');
  const sourceName = useSourceName();
  const isAdmin = useHasRole('admin');
  const { data: lastSeen, error } = useApi<Lock>(`/locks/${id}`);
  const past = useApi<HistoryList>('/history', { subject: id, limit: 60 }).data?.items ?? [];
  const [releasing, setReleasing] = useState<Seen | null>(null);
  const [ruling, setRuling] = useState<string | null>(null);
  const [guarding, setGuarding] = useState<Lock | null>(null);

  const forced = past.find(({ outcome }) => outcome === 'forced');
  const gone = error?.code === 'gone';
  const lock = gone ? undefined : lastSeen;
  const obstacle = !isAdmin ? 'not-admin' : lock?.stale ? 'stale' : lock?.releaseRefusal;
  const startRelease = lock && !obstacle ? () => setReleasing({ lock }) : undefined;
  useKeys({ r: startRelease });

  return (
    <SidePanel
      title={lastSeen?.name ?? past[0]?.name ?? t('lock')}
      onClose={onClose}
      tools={lastSeen && <AlertLink type="lock" item={lastSeen} />}
      badges={
        lock &&
        [t(`kinds.${lock.kind}.name`), ...[lock.source, ...lock.alsoOn].map(sourceName)].map((text) => (
          <Badge key={text}>{text}</Badge>
        ))
      }
      footer={
        lock && (
          <>
            <Button icon={LockOpen} shortcut="r" className="text-bad" disabled={!startRelease} onClick={startRelease}>
              {t('forceRelease')}
            </Button>
            {isAdmin && (
              <>
                <Button look="quiet" className="px-2!" icon={ListFilter} onClick={() => setRuling(lock.pattern)}>
                  {t('addRule')}
                </Button>
                <Button look="quiet" className="px-2!" icon={CalendarClock} onClick={() => setGuarding(lock)}>
                  {t('asTask')}
                </Button>
              </>
            )}
            {obstacle && <p className="grow text-xs text-soft">{t(`obstacles.${obstacle}`)}</p>}
          </>
        )
      }
    >
      {gone ? <Notice tone="good">{t('gone')}</Notice> : <ErrorNotice error={error?.status ? error : null} />}
      {!lock && !error && <Skeleton rows={5} />}
      {lock && (
        <>
          {lock.stale && <Notice tone="warn">{t('stale')}</Notice>}
          <ConcernNotices concerns={lock.concerns} />
          <LockFacts lock={lock} />
          <HoldersSection lock={lock} onRelease={startRelease && ((holder) => setReleasing({ lock, holder }))} />
          <QueueSection lock={lock} />
        </>
      )}
      {forced && <LastRelease hold={forced} />}
      <HoldTimeline id={id} lock={lock} past={past} />
      {lock && (
        <Section title={t('whyListed')}>
          <ul className="list-disc pl-4 marker:text-edge">
            {lock.evidence.map((sign) => (
              <li key={sign}>{t(`evidence.${sign}`)}</li>
            ))}
          </ul>
        </Section>
      )}
      {releasing && (
        <ReleaseDialog seen={releasing} current={lock} onReview={setReleasing} onClose={() => setReleasing(null)} />
      )}
      {guarding && (
        <DefinitionDialog
          initial={{ name: guarding.name, lock: guarding.name, source: guarding.source }}
          onClose={() => setGuarding(null)}
        />
      )}
      {ruling !== null && <RuleDialog initial={{ pattern: ruling }} onClose={() => setRuling(null)} />}
    </SidePanel>
  );
}

function LockFacts({ lock }: { lock: Lock }): ReactNode {
  const t = useTranslations('locks');
  const { source, kind, name, pattern, holders, renewedAt, expiresAt, waiters, facts } = lock;
  const held = holders.length > 0;
  const renewal = renewedAt && (
    <span className="flex items-center gap-2">
      <Relative at={renewedAt} />
      {isBeingRenewed(lock) && <Badge tone="good">{t('beingRenewed')}</Badge>}
    </span>
  );
  return (
    <Facts
      facts={[
        [t('heldFor'), held && <HeldFor lock={lock} />],
        [t(lock.heldSinceExact ? 'heldSince' : 'firstSeen'), <Time key="since" at={lock.heldSince} />],
        [t('ttl'), (held || expiresAt) && <TimeToLive lock={lock} />],
        [t('expires'), expiresAt && <Time at={expiresAt} />],
        [t('lastRenewed'), renewal],
        [
          t('waiting'),
          waiters === null ? (
            <span className="text-soft">{t('waitersUnknown')}</span>
          ) : (
            t('waitingClients', { count: waiters })
          ),
        ],
        [t('node'), ZOOKEEPER_KINDS.some((each) => each === kind) && <NodeLink source={source} path={name} />],
        [t('facts.table'), facts.table],
        [t('facts.timeZone'), facts.timeZone],
        [t('facts.fencingToken'), facts.fencingToken],
        [t('facts.freePermits'), facts.freePermits],
        [t('facts.latchCount'), facts.latchCount],
        [
          t('groups.pattern'),
          pattern !== name && (
            <Link href={withParams('/locks/patterns', { q: pattern })} className={LINK}>
              {pattern}
            </Link>
          ),
        ],
      ]}
    />
  );
}
