import { pathOf } from '@/lib/alert-subjects';
import { type Params, withParams } from '../data/api';

export const LINK = 'font-medium text-accent hover:underline';

export function lockHref(id: string): string {
  return pathOf({ type: 'lock', id });
}

export function queueHref(id: string, params?: Params): string {
  return withParams('/queues', { queue: id, ...params });
}

export function taskHref(id: string): string {
  return pathOf({ type: 'task', id });
}

export function historyHref(subject: string, params?: Params): string {
  return withParams('/history', { subject, ...params });
}
