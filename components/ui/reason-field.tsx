import type { ReactNode } from 'react';
import { useTranslations } from 'use-intl';
import { MAX_REASON_LENGTH } from '@/lib/limits';
import { Field, Input } from './fields';

interface ReasonFieldProps {
  optional?: boolean;
  value: string;
  onChange(reason: string): void;
}

export function ReasonField({ optional, value, onChange }: ReasonFieldProps): ReactNode {
  const t = useTranslations('common');
  return (
    <Field label={t(optional ? 'optionalReason' : 'reason')} hint={t('reasonHint')}>
      <Input
        required={!optional}
        maxLength={MAX_REASON_LENGTH}
        autoComplete="off"
        value={value}
        onChange={({ target }) => onChange(target.value)}
      />
    </Field>
  );
}
