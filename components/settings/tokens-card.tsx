import { Plus } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useTranslations } from 'use-intl';
import { toInstant } from '@/lib/instant';
import type { ApiToken, IssuedToken, NewToken } from '@/lib/schemas/accounts';
import type { List } from '@/lib/schemas/common';
import { send } from '../data/api';
import { serverNow, useNow } from '../data/clock';
import { useAction } from '../data/use-action';
import { useApi } from '../data/use-api';
import { Badge } from '../ui/badge';
import { Button } from '../ui/button';
import { CodeBlock } from '../ui/code-block';
import { Clipped } from '../ui/data-table';
import { DeleteButton } from '../ui/delete-button';
import { Dialog, FormDialog } from '../ui/dialog';
import { Field, Input, Select } from '../ui/fields';
import { ErrorNotice } from '../ui/notice';
import { Card, CardNote } from '../ui/page';
import { Time, useDuration, useTimeText } from '../ui/time';
import { RoleField } from './role-select';

const DAY_MS = 86_400_000;
const LIFETIMES_IN_DAYS = [1, 7, 30, 90, 365];

export function TokensCard(): ReactNode {
  const t = useTranslations('settings');
  const roles = useTranslations('roles');
  const { data, error } = useApi<List<ApiToken>>('/tokens', { limit: 1000 });
  const [creating, setCreating] = useState(false);
  return (
    <Card
      title={t('tokens')}
      aside={
        <Button icon={Plus} onClick={() => setCreating(true)}>
          {t('createToken')}
        </Button>
      }
    >
      <ErrorNotice banner error={error} />
      {data?.total === 0 && <CardNote>{t('noTokens')}</CardNote>}
      <ul className="divide-y">
        {data?.items.map((token) => (
          <li key={token.id} className="flex min-h-12 flex-wrap items-center justify-end gap-2 py-2 pr-3 pl-4">
            <span className="flex min-w-0 flex-1 flex-col @max-md:basis-full">
              <Clipped text={token.name} className="font-medium" />
              <span className="truncate text-xs text-soft">
                <Time at={token.createdAt} /> · {token.createdBy}
              </span>
            </span>
            <Expiry at={token.expiresAt} />
            <Badge>{roles(token.role)}</Badge>
            <DeleteButton
              path={`/tokens/${token.id}`}
              title={t('revokeToken', { name: token.name })}
              consequence={t('revokeTokenEffect')}
              submitLabel={t('revokeOneToken')}
            />
          </li>
        ))}
      </ul>
      {creating && <CreateTokenDialog onClose={() => setCreating(false)} />}
    </Card>
  );
}

function Expiry({ at }: { at: string | null }): ReactNode {
  const t = useTranslations('settings');
  const [now, duration, timeText] = [useNow(), useDuration(), useTimeText()];
  if (!at) return <Badge>{t('neverExpires')}</Badge>;
  const leftMs = Date.parse(at) - now;
  return (
    <span title={timeText(at)} className="flex shrink-0">
      {leftMs > 0 ? (
        <Badge tone={leftMs < 7 * DAY_MS ? 'warn' : 'neutral'}>{t('expiresIn', { duration: duration(leftMs) })}</Badge>
      ) : (
        <Badge tone="bad">{t('expired')}</Badge>
      )}
    </span>
  );
}

function CreateTokenDialog({ onClose }: { onClose(): void }): ReactNode {
  const t = useTranslations('settings');
  const [token, setToken] = useState<NewToken>({ name: '', role: 'viewer' });
  const [days, setDays] = useState('90');
  const expiresAt = (): string | null => (days ? toInstant(serverNow() + Number(days) * DAY_MS) : null);
  const create = useAction(() => send<IssuedToken>('POST', '/tokens', { ...token, expiresAt: expiresAt() }), {
    changes: ['tokens'],
  });
  if (create.data) {
    return (
      <Dialog title={create.data.name} onClose={onClose}>
        <p className="mb-3">{t('tokenShownOnce')}</p>
        <CodeBlock text={create.data.token} />
      </Dialog>
    );
  }
  return (
    <FormDialog
      title={t('createToken')}
      submitLabel={t('createToken')}
      action={create}
      onSubmit={create.mutate}
      onClose={onClose}
    >
      <Field label={t('tokenName')} hint={t('tokenNameHint')}>
        <Input
          required
          maxLength={100}
          autoComplete="off"
          value={token.name}
          onChange={({ target }) => setToken({ ...token, name: target.value })}
        />
      </Field>
      <RoleField value={token.role} onChange={(role) => setToken({ ...token, role })} />
      <Field label={t('tokenExpiry')}>
        <Select
          value={days}
          onChange={setDays}
          options={[
            ...LIFETIMES_IN_DAYS.map((count): [string, string] => [String(count), t('inDays', { count })]),
            ['', t('neverExpires')],
          ]}
        />
      </Field>
    </FormDialog>
  );
}
