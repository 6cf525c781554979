import { type ReactNode, useState } from 'react';
import { useTranslations } from 'use-intl';
import { needsTypedName } from '@/lib/lock-kinds';
import type { Holder, Lock } from '@/lib/schemas/locks';
import { send } from '../data/api';
import { useAction } from '../data/use-action';
import { useSourceName } from '../sources/source-state';
import { FormDialog } from '../ui/dialog';
import { Facts } from '../ui/facts';
import { Field, Input } from '../ui/fields';
import { Notice } from '../ui/notice';
import { ReasonField } from '../ui/reason-field';
import { toast } from '../ui/toast';
import { HolderLines } from './holder-lines';
import { HeldFor } from './lock-cells';
import { ReleaseWarning } from './release-warning';

/** As it was on screen when the dialog opened. Only this can be released. */
export interface Seen {
  lock: Lock;
  /** Given when one holder of several is meant. */
  holder?: Holder;
}

interface ReleaseDialogProps {
  seen: Seen;
  current: Lock | undefined;
  onReview(seen: Seen): void;
  onClose(): void;
}

export function ReleaseDialog({ seen: { lock, holder }, current, onReview, onClose }: ReleaseDialogProps): ReactNode {
  const t = useTranslations('locks');
  const sourceName = useSourceName();
  const [reason, setReason] = useState('');
  const [confirm, setConfirm] = useState('');
  const typed = needsTypedName(lock.kind);
  const revision = holder?.revision ?? lock.revision;
  const release = useAction(() => send('POST', `/locks/${lock.id}/release`, { revision, reason, confirm }), {
    onDone() {
      toast(t('release.done', { name: lock.name }));
      onClose();
    },
  });
  const count = holder ? 1 : lock.holderCount;
  const unchanged = current && [current, ...current.holders].some((each) => each.revision === revision);

  return (
    <FormDialog
      title={t('release.title')}
      submitLabel={holder || count > 1 ? t('release.submitHolders', { count }) : t('release.submit', { count: 1 })}
      submitLook="danger"
      blocked={!reason.trim() || (typed && confirm !== lock.name)}
      action={release}
      onSubmit={release.mutate}
      onClose={onClose}
    >
      <div className="rounded-md border p-3">
        <Facts
          facts={[
            [
              t('lock'),
              <span key="name" className="font-semibold normal-nums">
                {lock.name}
              </span>,
            ],
            [t('source'), [lock.source, ...lock.alsoOn].map(sourceName).join(', ')],
            [t('holders', { count }), count > 0 && <HolderLines key="holders" lock={lock} only={holder} />],
            [t('heldFor'), <HeldFor key="held" lock={{ ...lock, heldSince: holder?.since ?? lock.heldSince }} />],
            [t('waiting'), lock.waiters !== null && t('waitingClients', { count: lock.waiters })],
          ]}
        />
      </div>
      <ReleaseWarning locks={[unchanged ? current : lock]} />
      {!release.isPending && !current && <Notice>{t('gone')}</Notice>}
      {!release.isPending && current && !unchanged && (
        <Notice tone="accent">
          {t('release.changedMeanwhile')}{' '}
          <button
            type="button"
            className="font-semibold underline"
            onClick={() => {
              release.reset();
              // One holder's dialog must never turn into that of all.
              if (holder) onClose();
              else onReview({ lock: current });
            }}
          >
            {t('release.review')}
          </button>
        </Notice>
      )}
      <ReasonField value={reason} onChange={setReason} />
      {typed && (
        <Field label={t('release.typeName')}>
          <Input
            required
            autoComplete="off"
            spellCheck={false}
            className="font-mono"
            placeholder={lock.name}
            value={confirm}
            onChange={({ target }) => setConfirm(target.value)}
          />
        </Field>
      )}
    </FormDialog>
  );
}
