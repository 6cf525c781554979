/** Zones that keep one offset all year, by that offset in minutes. `Etc/` has only whole hours. */
const FRACTIONAL_ZONES: Record<number, string> = {
  [-570]: 'Pacific/Marquesas',
  210: 'Asia/Tehran',
  270: 'Asia/Kabul',
  330: 'Asia/Kolkata',
  345: 'Asia/Kathmandu',
  390: 'Asia/Yangon',
  525: 'Australia/Eucla',
  570: 'Australia/Darwin',
};

/** For Java's fixed offsets, such as `GMT+08:00`. Java reads one that it cannot parse as GMT itself. */
export function zoneOfJavaName(name: string): string | undefined {
  if (!name.startsWith('GMT')) return undefined;
  const [, sign, hours = '0', minutes = '0'] = /^GMT([+-])([01]?\d|2[0-3]):?([0-5]\d)?$/.exec(name) ?? [];
  return fixedZone((sign === '-' ? -1 : 1) * (Number(hours) * 60 + Number(minutes)));
}

/** A zone that is this many minutes ahead of UTC all year. */
export function fixedZone(offset: number): string | undefined {
  if (!offset) return 'UTC';
  if (offset % 60) return FRACTIONAL_ZONES[offset];
  // These names have the opposite sign.
  return offset >= -720 && offset <= 840 ? `Etc/GMT${offset > 0 ? '-' : '+'}${Math.abs(offset) / 60}` : undefined;
}
