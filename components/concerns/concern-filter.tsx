import type { ReactNode } from 'react';
import { useTranslations } from 'use-intl';
import { Choice } from '../ui/fields';

export function ConcernFilter(props: { value: string; onChange(value: string): void }): ReactNode {
  const t = useTranslations('locks');
  return (
    <Choice
      label={t('concerns')}
      options={[
        ['', t('all')],
        ['any', t('withConcerns')],
      ]}
      {...props}
    />
  );
}
