import { CalendarClock, Inbox, Lock, type LucideIcon, Server } from 'lucide-react';
import type { SubjectType } from '@/lib/alert-subjects';

export const SUBJECT_ICONS: Record<SubjectType, LucideIcon> = {
  lock: Lock,
  queue: Inbox,
  task: CalendarClock,
  source: Server,
};
