import { useSyncExternalStore } from 'react';
import type { Locale } from '@/lib/duration';

interface Preferences {
  theme: 'system' | 'light' | 'dark';
  locale: Locale;
  timeZone: string;
}

const listeners = new Set<() => void>();

export function browserTimeZone(): string {
  return Intl.DateTimeFormat().resolvedOptions().timeZone;
}

let defaults: Preferences | undefined;

export function preferenceOf<Name extends keyof Preferences>(name: Name): Preferences[Name] {
  defaults ??= {
    theme: 'system',
    locale: navigator.language.startsWith('zh') ? 'zh-CN' : 'en',
    timeZone: browserTimeZone(),
  };
  return (localStorage.getItem(`lockwatch.${name}`) as Preferences[Name] | null) ?? defaults[name];
}

function subscribe(listener: () => void): () => void {
  listeners.add(listener);
  window.addEventListener('storage', listener);
  return () => {
    listeners.delete(listener);
    window.removeEventListener('storage', listener);
  };
}

/** Kept in this browser, and shared by its tabs. */
export function usePreference<Name extends keyof Preferences>(
  name: Name,
): [Preferences[Name], (value: Preferences[Name]) => void] {
  const set = (value: Preferences[Name]): void => {
    localStorage.setItem(`lockwatch.${name}`, value);
    for (const listener of listeners) listener();
  };
  return [useSyncExternalStore(subscribe, () => preferenceOf(name)), set];
}
