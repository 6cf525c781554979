import { type ReactNode, useState } from 'react';
import { useFormatter, useTranslations } from 'use-intl';
import { CONCERNS_OF, includesConcern } from '@/lib/alert-subjects';
import {
  type AlertRule,
  type AlertRuleFields,
  type ChannelStatus,
  LONGEST_WAIT_MS,
  type Scope,
  USUAL_WAIT_MS,
} from '@/lib/schemas/alerts';
import type { List } from '@/lib/schemas/common';
import { send } from '../data/api';
import { useAction } from '../data/use-action';
import { useApi, useHasRole } from '../data/use-api';
import { Dialog, FormDialog } from '../ui/dialog';
import { Checkbox, Field, Input, Select } from '../ui/fields';
import { ErrorNotice, Notice } from '../ui/notice';
import { toast } from '../ui/toast';
import { NoChannelNotice } from './channels';
import { type Item, ScopeFields, scopeOf } from './scope-fields';
import { useRuleText } from './use-rule-text';

interface AlertRuleDialogProps {
  /** The one that the form is filled in for. */
  item?: Item;
  channels: readonly ChannelStatus[];
  onClose(): void;
}

export function AlertRuleDialog({ item, channels, onClose }: AlertRuleDialogProps): ReactNode {
  const t = useTranslations('alerts.rules');
  const concernText = useTranslations('concerns');
  const isAdmin = useHasRole('admin');
  const [scope, setScope] = useState<Scope>(item ? scopeOf(item) : { pattern: '*' });
  const [picked, setPicked] = useState('any');
  const [seconds, setSeconds] = useState(String(USUAL_WAIT_MS / 1000));
  const [untold, setUntold] = useState<string[]>([]);

  const codes = scope.type ? CONCERNS_OF[scope.type] : [];
  const chosen = codes.find((code) => code === picked);
  const breadth = picked === 'serious' ? 'serious' : 'any';
  const told = channels.map(({ name }) => name).filter((name) => !untold.includes(name));
  const rule: AlertRuleFields = {
    ...scope,
    concerns: chosen ? [chosen] : breadth,
    forMs: Math.round(Number(seconds) * 1000),
    channels: untold.length ? told : undefined,
  };
  const add = useAction(() => send('POST', '/alerts/rules', rule), {
    onDone() {
      toast(t('added', { pattern: scope.pattern }));
      onClose();
    },
  });

  const title = item ? t('forItem', { name: item.name.slice(0, 100) }) : t('addTitle');
  const standing = (
    <>
      {!channels.length && <NoChannelNotice />}
      {item && <Coverage item={item} heard={channels.length > 0} />}
    </>
  );
  if (!isAdmin) {
    return (
      <Dialog title={title} onClose={onClose}>
        <div className="flex flex-col gap-4">
          {standing}
          <p className="text-soft">{t('adminsOnly')}</p>
        </div>
      </Dialog>
    );
  }
  return (
    <FormDialog title={title} submitLabel={t('add')} action={add} onSubmit={add.mutate} onClose={onClose}>
      {standing}
      <ScopeFields scope={scope} onChange={setScope} />
      <div className="grid grid-cols-2 items-end gap-3">
        <Field label={t('concerns')}>
          <Select<string>
            value={chosen ?? breadth}
            onChange={setPicked}
            options={[
              ['any', t('any')],
              ['serious', t('serious')],
              ...codes.map((code) => [code, concernText(`${code}.label`)] as const),
            ]}
          />
        </Field>
        <Field label={t('seconds')}>
          <Input
            required
            type="number"
            min={0}
            max={LONGEST_WAIT_MS / 1000}
            value={seconds}
            onChange={({ target }) => setSeconds(target.value)}
          />
        </Field>
      </div>
      {channels.length > 0 && (
        <fieldset className="flex flex-wrap gap-x-5 gap-y-1">
          <legend className="mb-1 font-medium">{t('channels')}</legend>
          {channels.map(({ name }) => (
            <Checkbox
              key={name}
              label={name}
              checked={told.includes(name)}
              onChange={(on) => setUntold(on ? untold.filter((other) => other !== name) : [...untold, name])}
            />
          ))}
        </fieldset>
      )}
      {rule.channels?.length === 0 && <Notice tone="warn">{t('mutes')}</Notice>}
      <p className="text-xs text-soft">{t('replaces')}</p>
    </FormDialog>
  );
}

/** What happens today if the item gets into trouble. */
function Coverage({ item, heard }: { item: Item; heard: boolean }): ReactNode {
  const t = useTranslations('alerts.rules');
  const concernText = useTranslations('concerns');
  const [format, ruleText] = [useFormatter(), useRuleText()];
  const { data, error } = useApi<List<AlertRule>>('/alerts/rules', { ...item, limit: 1000 });
  if (!data) return <ErrorNotice error={error} />;
  if (!data.total) return <Notice tone="warn">{t('uncovered')}</Notice>;
  const outdone = data.items.some(({ origin, concerns }) => origin !== 'default' && typeof concerns === 'string');
  const leftOut = CONCERNS_OF[item.type]
    .filter((code) => !data.items.some(({ concerns }) => includesConcern(concerns, code)))
    .map((code) => concernText(`${code}.label`));
  const covering = data.items
    .filter(({ origin }) => origin !== 'default' || !outdone)
    .map((rule) => (
      <Notice key={rule.id} tone={heard && rule.channels?.length !== 0 ? 'good' : 'neutral'}>
        <p className="font-semibold">
          {rule.origin === 'default' ? t('coveredByDefault') : t('covered', { pattern: rule.pattern })}
        </p>
        <p className="text-ink">{ruleText(rule, rule.concerns === 'serious' ? item.type : undefined)}</p>
      </Notice>
    ));
  return (
    <>
      {covering}
      {leftOut.length > 0 && <Notice>{t('leftOut', { concerns: format.list(leftOut, { style: 'narrow' }) })}</Notice>}
    </>
  );
}
