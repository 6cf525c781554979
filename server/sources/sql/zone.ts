import { tzOffset } from '@date-fns/tz/tzOffset';
import { fixedZone } from '../fixed-zones';

export interface KnownZone {
  /** An IANA name. Evidence shows only an offset, so the name is then that of a zone such as `Etc/GMT-8`. */
  timeZone: string;
  origin: 'config' | 'evidence';
}

const HOUR_MS = 3_600_000;
/** Every zone's offset is a multiple of this. */
const ZONE_STEP_MS = HOUR_MS / 4;
const ZONE_RANGE_MS = { least: -12 * HOUR_MS, most: 14 * HOUR_MS };
/** How far an application's clock may be from ours without spoiling the evidence. */
export const CLOCK_TOLERANCE_MS = 120_000;

/** The zone that the applications of a source run in. */
export class ApplicationZone {
  private readonly shown = new Map<string, string | undefined>();

  constructor(readonly configured?: string) {}

  /** Null while it is unknown, or while tables disagree. It may change at any time. */
  get current(): KnownZone | null {
    if (this.configured) return { timeZone: this.configured, origin: 'config' };
    const [timeZone, ...others] = new Set(this.shown.values());
    return timeZone && !others.length ? { timeZone, origin: 'evidence' } : null;
  }

  /** Notes that a table which applications stamp with their local time is this far ahead of UTC. */
  learn(table: string, offsetMs: number): void {
    this.shown.set(table, zoneWithOffset(offsetMs));
  }
}

/** A zoneless timestamp's digits, read as if they were UTC. NaN for anything else, such as MySQL's zero date. */
export function wallMsOf(stamp: string): number {
  return Date.parse(`${stamp.replace(' ', 'T')}Z`);
}

/** The offset of a zoneless stamp that was written just now. Undefined if no zone fits. */
export function offsetShownBy(stamp: string, writtenAt: number): number | undefined {
  const aheadMs = wallMsOf(stamp) - writtenAt;
  const offsetMs = Math.round(aheadMs / ZONE_STEP_MS) * ZONE_STEP_MS || 0;
  const fits = Math.abs(aheadMs - offsetMs) <= CLOCK_TOLERANCE_MS;
  return fits && offsetMs >= ZONE_RANGE_MS.least && offsetMs <= ZONE_RANGE_MS.most ? offsetMs : undefined;
}

export function offsetOf(timeZone: string, at: number): number {
  return tzOffset(timeZone, new Date(at)) * 60_000;
}

export function zoneWithOffset(offsetMs: number): string | undefined {
  const isNow = (timeZone: string): boolean => offsetOf(timeZone, Date.now()) === offsetMs;
  return fixedZone(offsetMs / 60_000) ?? Intl.supportedValuesOf('timeZone').find(isNow);
}
