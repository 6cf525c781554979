import { toInstant } from '@/lib/instant';
import type { TaskFacts, Timing } from '@/lib/schemas/task-parts';
import { isTimeZone } from '@/lib/wall-clock';
import { zoneOfJavaName } from '../../../fixed-zones';
import { type TriggerRow, timeOf } from './rows';

/** Days and longer follow a calendar, so they are no fixed span. */
const UNIT_MS: Record<string, number> = { MILLISECOND: 1, SECOND: 1000, MINUTE: 60_000, HOUR: 3_600_000 };
const ROUGH_UNIT_MS: Record<string, number> = { DAY: 86_400_000, WEEK: 604_800_000 };

export function timingOf(trigger: TriggerRow): Timing {
  const irregular = trigger.calendar_name !== null || trigger.trigger_type === 'DAILY_I' || undefined;
  if (trigger.cron_expression !== null)
    return {
      cron: trigger.cron_expression,
      dialect: 'quartz',
      timeZone: zoneOfJavaId(trigger.time_zone_id),
      irregular,
    };
  if (isOneShot(trigger)) return { onceAt: toInstant(Number(trigger.start_time)) };
  if (trigger.repeat_interval !== null) return { everyMs: timeOf(trigger.repeat_interval) ?? undefined, irregular };
  const [count, unit] = [Number(trigger.interval_count), trigger.interval_unit ?? ''];
  if (UNIT_MS[unit]) return { everyMs: count * UNIT_MS[unit], irregular };
  return ROUGH_UNIT_MS[unit] ? { everyMs: count * ROUGH_UNIT_MS[unit], irregular: true } : {};
}

export function misfireOf(trigger: TriggerRow): TaskFacts['misfire'] {
  const instruction = Number(trigger.misfire_instr);
  if (instruction === -1) return 'fire-all';
  if (trigger.trigger_type === 'BLOB') return undefined;
  if (trigger.trigger_type !== 'SIMPLE') return instruction === 2 ? 'skip' : 'fire-once';
  return instruction >= 4 || (instruction === 0 && trigger.repeat_count === '-1') ? 'skip' : 'fire-once';
}

/** After a misfire Quartz moves the next time to that very millisecond, which is none of the trigger's own times. */
export function isCatchingUp(trigger: TriggerRow, firedFor: number): boolean {
  if (misfireOf(trigger) !== 'fire-once' || trigger.interval_unit === 'MILLISECOND') return false;
  const sinceStartMs = firedFor - Number(trigger.start_time);
  if (trigger.trigger_type === 'SIMPLE') return isOneShot(trigger) && sinceStartMs !== 0;
  return (trigger.trigger_type === 'CAL_INT' ? sinceStartMs : firedFor) % 1000 !== 0;
}

/** Quartz deletes such a trigger once it has fired. */
export function hasOneRunLeft({ repeat_count, times_triggered }: TriggerRow): boolean {
  return repeat_count !== null && repeat_count === times_triggered;
}

function isOneShot(trigger: TriggerRow): boolean {
  return trigger.repeat_count === '0';
}

const javaZones = new Map<string | null, string | undefined>();

/** Java also has ids such as `GMT+08:00`. Checking a name is slow, so each is checked once. */
function zoneOfJavaId(id: string | null): string | undefined {
  if (id && !javaZones.has(id)) javaZones.set(id, zoneOfJavaName(id) ?? (isTimeZone(id) ? id : undefined));
  return javaZones.get(id);
}
