import { type ReactNode, useState } from 'react';
import { useTranslations } from 'use-intl';
import { toInstant } from '@/lib/instant';
import type { Scope } from '@/lib/schemas/alerts';
import { send } from '../data/api';
import { useNow } from '../data/clock';
import { useAction } from '../data/use-action';
import { FormDialog } from '../ui/dialog';
import { Field, Select } from '../ui/fields';
import { ReasonField } from '../ui/reason-field';
import { useTimeText } from '../ui/time';
import { toast } from '../ui/toast';
import { ScopeFields } from './scope-fields';

const HOURS = [1, 2, 4, 8, 12, 24, 72, 168, 720];

export function SilenceDialog({ initial, onClose }: { initial: Scope; onClose(): void }): ReactNode {
  const t = useTranslations('alerts.silences');
  const timeText = useTimeText();
  const [scope, setScope] = useState(initial);
  const [hours, setHours] = useState('1');
  const [reason, setReason] = useState('');
  const until = toInstant(useNow() + Number(hours) * 3_600_000);
  const add = useAction(() => send('POST', '/alerts/silences', { ...scope, until, reason }), {
    onDone() {
      toast(t('added', { pattern: scope.pattern }));
      onClose();
    },
  });
  return (
    <FormDialog title={t('addTitle')} submitLabel={t('submit')} action={add} onSubmit={add.mutate} onClose={onClose}>
      <ReasonField value={reason} onChange={setReason} />
      <Field label={t('length')} hint={t('effect', { time: timeText(until) })}>
        <Select
          value={hours}
          onChange={setHours}
          options={HOURS.map((count) => [
            String(count),
            count < 24 ? t('hours', { count }) : t('days', { count: count / 24 }),
          ])}
        />
      </Field>
      <ScopeFields scope={scope} onChange={setScope} />
    </FormDialog>
  );
}
