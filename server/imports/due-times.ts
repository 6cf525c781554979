import type { ImportQuery } from '@/lib/schemas/imports';
import { instantsAt } from '@/lib/wall-clock';
import type { Problem } from './row-errors';
import { wallClockOfSerial } from './xlsx-numbers';

type DateOrder = ImportQuery['dateOrder'];
type DateParts = [year: number, month: number, day: number, rest: string];

const DAY_MS = 86_400_000;
const LONGEST_TEXT = 100;
const MONTHS = 'january february march april may june july august september october november december'.split(' ');

const WEEKDAY = /\(?(?:\b(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\b\.?,?|(?:星期|周)[一二三四五六日天])\)?/;
const CHINESE_CLOCK = /(\d{1,2})[时時点點](?:(\d{1,2})分?|(半)|整)?(?:(\d{1,2})秒)?/;
const YEAR_FIRST = /^(\d{4}) ?[-/.年] ?(\d{1,2}) ?[-/.月] ?(\d{1,2})(?!\d) ?[日号]?(.*)$/;
const COMPACT = /^(\d{4})(\d\d)(\d\d)(?:[t ]?(\d\d)(\d\d)(\d\d)?)?(?!\d)(.*)$/;
const NUMERIC = /^(\d{1,2})[-/.] ?(\d{1,2})[-/.] ?(\d{4}|\d\d)(?![\d:])(.*)$/;
const NAMED_MONTH = [
  /^(?<day>\d{1,2})(?:st|nd|rd|th|\.)?[-/ ]?(?<month>[a-z]{3,})\.?[-/, ]*(?<year>\d{4}|\d\d)(?![\d:])(?<rest>.*)$/,
  /^(?<month>[a-z]{3,})\.?[-/ ]?(?<day>\d{1,2})(?:st|nd|rd|th)?[-/, ]+(?<year>\d{4}|\d\d)(?![\d:])(?<rest>.*)$/,
  /^(?<year>\d{4})[-/ ](?<month>[a-z]{3,})[-/ ](?<day>\d{1,2})(?![\d:])(?<rest>.*)$/,
];
const CLOCK =
  /^(?:at|[ ,t_])*(凌晨|早上|上午|中午|下午|晚上)? ?(\d{1,2})(?:[:.](\d\d)(?:[:.](\d\d)(?:[.,](\d{1,9}))?)?)? ?(?:([ap])\.? ?m\.?|(上午|下午))? ?(.*)$/;
const OFFSET = /^(?:z|utc|gmt|(?:utc|gmt)? ?([-+−])(\d{1,2})(?::?([0-5]\d))?)(?: ?[([].*[)\]])?$/;

/** Reads due times as people and spreadsheets write them. Whatever has two readings is refused. */
export class DueTimes {
  /** Asking for a zone's offset is slow, so it is asked by the day. Null marks a day on which the clocks change. */
  private readonly dayStarts = new Map<number, number | null>();

  constructor(private readonly options: Pick<ImportQuery, 'timeZone' | 'dateOrder'>) {}

  read(cell: string): number | Problem {
    if (cell.length > LONGEST_TEXT) return 'unreadable-time';
    const text = tidy(cell);
    if (!text) return 'no-due-time';
    if (/^1\d{9}(\d{3})?$/.test(text)) return Number(text.padEnd(13, '0'));

    const date = dateOf(text, this.options.dateOrder);
    if (typeof date === 'string') return date;
    const [year, month, day, rest] = date;
    const midnight = new Date(Date.UTC(year, month - 1, day));
    const clock = clockOf(rest);
    if (!clock || year < 1000 || midnight.getUTCMonth() !== month - 1 || midnight.getUTCDate() !== day)
      return 'unreadable-time';
    if (!clock.zone) return this.inZone(midnight.getTime(), clock.ms);

    const [known, sign, hours = 0, minutes = 0] = OFFSET.exec(clock.zone) ?? [];
    if (!known || Number(hours) > 14) return 'unreadable-time';
    return midnight.getTime() + clock.ms - (sign === '+' ? 1 : -1) * (Number(hours) * 60 + Number(minutes)) * 60_000;
  }

  /** For a date and a time of day that stand in two columns. */
  readApart(date: string, clock: string): number | Problem {
    if (!clock.trim()) return 'no-due-time';
    // `0.25` is 00:25 as some write it, and 06:00 in a time cell that has lost its format.
    return /^\s*0[.,]/.test(clock) ? 'unreadable-time' : this.read(`${withoutMidnight(date)} ${clock}`);
  }

  private inZone(day: number, ms: number): number | Problem {
    const { timeZone } = this.options;
    if (!timeZone) return 'no-zone';
    const at = (sinceMidnight: number): number[] =>
      instantsAt(new Date(day + sinceMidnight).toISOString().slice(0, -1), timeZone);
    let start = this.dayStarts.get(day);
    if (start === undefined) {
      const [first = 0, last, ...more] = [...at(0), ...at(DAY_MS - 1)];
      start = last === first + DAY_MS - 1 && !more.length ? first : null;
      this.dayStarts.set(day, start);
    }
    if (start !== null) return start + ms;
    const [instant, another] = at(ms);
    if (instant === undefined) return 'skipped-time';
    return another === undefined ? instant : 'repeated-time';
  }
}

/** Exports often give a plain date this time. */
export function withoutMidnight(date: string): string {
  return date.replace(/[ T]0?0:00(:00(\.0+)?)?\s*$/, '');
}

function tidy(cell: string): string {
  const text = cell
    .normalize('NFKC')
    .toLowerCase()
    .replace(WEEKDAY, ' ')
    .replace(CHINESE_CLOCK, (_all, hour, minute = '0', half, second = '0') =>
      [hour, half ? '30' : minute.padStart(2, '0'), second.padStart(2, '0')].join(':'),
    )
    .replace(/\s+/g, ' ')
    .replace(/^[ ']+| $/g, '');
  // A date cell that has lost its format shows its count of days.
  if (/^\d{5}([.,]\d+)?$/.test(text)) return wallClockOfSerial(Number(text.replace(',', '.')));
  return text.replace(/^\d{5}(?= )/, (days) => wallClockOfSerial(Number(days)).slice(0, 10));
}

function dateOf(text: string, order: DateOrder): DateParts | Problem {
  const plain = YEAR_FIRST.exec(text);
  if (plain) return [Number(plain[1]), Number(plain[2]), Number(plain[3]), plain[4] ?? ''];
  const compact = COMPACT.exec(text);
  if (compact) {
    const [, year, month, day, hour, minute, second = '00', rest = ''] = compact;
    return [Number(year), Number(month), Number(day), hour ? `${hour}:${minute}:${second}${rest}` : rest];
  }
  const numeric = NUMERIC.exec(text);
  if (numeric) return inOrder(Number(numeric[1]), Number(numeric[2]), Number(numeric[3]), numeric[4] ?? '', order);
  const named = NAMED_MONTH.map((pattern) => pattern.exec(text)?.groups).find(Boolean);
  if (!named) return 'unreadable-time';
  const month = MONTHS.findIndex((name) => name.startsWith(named.month ?? '')) + 1;
  return [fullYear(Number(named.year)), month, Number(named.day), named.rest ?? ''];
}

function inOrder(first: number, second: number, last: number, rest: string, order: DateOrder): DateParts | Problem {
  if (order === 'ymd' && last < 100) return [fullYear(first), second, last, rest];
  const given = order === 'ymd' ? undefined : order;
  const yearCouldLead = last <= 31 && second <= 12 && first > 12;
  if (!given && (yearCouldLead || (first <= 12 && second <= 12 && first !== second))) return 'ambiguous-date';
  const dayFirst = given ? given === 'dmy' : first > 12;
  return dayFirst ? [fullYear(last), second, first, rest] : [fullYear(last), first, second, rest];
}

function fullYear(year: number): number {
  return year < 100 ? 2000 + year : year;
}

function clockOf(text: string): { ms: number; zone: string } | undefined {
  if (!text) return { ms: 0, zone: '' };
  const [, before, hours, minutes, seconds = 0, fraction = '', letter, after, zone = ''] = CLOCK.exec(text) ?? [];
  const period = before ?? letter ?? after;
  if (!hours || !(minutes || period)) return undefined;
  const hour = hourOfDay(Number(hours), period);
  if (hour === undefined || hour > 23 || Number(minutes) > 59 || Number(seconds) > 59) return undefined;
  const ms = Number(fraction.slice(0, 3).padEnd(3, '0'));
  return { ms: ((hour * 60 + Number(minutes ?? 0)) * 60 + Number(seconds)) * 1000 + ms, zone };
}

function hourOfDay(hour: number, period: string | undefined): number | undefined {
  if (!period) return hour;
  if (period === '中午') return hour < 3 ? hour + 12 : hour;
  // "Twelve at night" could be either end of the day.
  if (period === '晚上' && (hour === 12 || hour < 5)) return undefined;
  if (['p', '下午', '晚上'].includes(period)) return hour < 12 ? hour + 12 : hour;
  return hour > 12 ? undefined : hour % 12;
}
