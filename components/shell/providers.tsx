'use client';

import { keepPreviousData, QueryClientProvider, useQuery } from '@tanstack/react-query';
import { NuqsAdapter } from 'nuqs/adapters/next/app';
import { type ReactNode, useEffect, useState } from 'react';
import { IntlProvider, type Messages } from 'use-intl';
import type { Locale } from '@/lib/duration';
import { BASE_PATH } from '../data/api';
import { preferenceOf, usePreference } from '../data/preferences';
import { queryClient } from '../data/refresher';
import { apiQuery, type KeyedRead } from '../data/use-api';
import { Toaster } from '../ui/toast';

// Asked for as soon as this script runs, so that both have arrived by the time React has started.
if (typeof window !== 'undefined') {
  void queryClient.prefetchQuery(wordsQuery(preferenceOf('locale')));
  void queryClient.prefetchQuery(apiQuery('/session'));
}

/** The built pages are the same for everyone, so nothing is drawn until the browser says which language to use. */
export function Providers({ children }: { children: ReactNode }): ReactNode {
  const [inBrowser, setInBrowser] = useState(false);
  useEffect(() => setInBrowser(true), []);
  return (
    <QueryClientProvider client={queryClient}>
      {inBrowser ? <BrowserProviders>{children}</BrowserProviders> : <title>Lockwatch</title>}
    </QueryClientProvider>
  );
}

function BrowserProviders({ children }: { children: ReactNode }): ReactNode {
  const [chosen] = usePreference('locale');
  const [theme] = usePreference('theme');
  const [timeZone] = usePreference('timeZone');
  const words = useQuery({ ...wordsQuery(chosen), placeholderData: keepPreviousData }).data;
  const locale = words?.locale ?? chosen;
  useEffect(() => {
    document.documentElement.lang = locale;
    document.documentElement.dataset.theme = theme;
  }, [locale, theme]);

  if (!words) return <title>Lockwatch</title>;
  return (
    <IntlProvider {...words} timeZone={timeZone}>
      <NuqsAdapter>{children}</NuqsAdapter>
      <Toaster />
    </IntlProvider>
  );
}

function wordsQuery(locale: Locale): KeyedRead<{ locale: Locale; messages: Messages }> & { retry: true } {
  return {
    queryKey: ['words', locale],
    queryFn: async () => ({ locale, messages: await (await fetch(`${BASE_PATH}/words/${locale}.json`)).json() }),
    retry: true,
  };
}
