import { hash } from 'node:crypto';
import { isField } from '@/lib/import-roles';
import type { ImportColumn, ImportQuery, RowError } from '@/lib/schemas/imports';
import type { Mapping } from './columns';
import { DueTimes } from './due-times';
import { looseName } from './headers';
import { errorAt, type Problem } from './row-errors';
import type { SheetRow } from './sheet';

export interface ReadRow {
  row: number;
  dueAt: number;
  /** As it was written. */
  dueText: string;
  name?: string;
  text: string;
  /** The same for the same message in any file, however that was saved and wherever the row stands in it. */
  fingerprint: string;
}

const MAX_NAME_LENGTH = 200;
const JSON_NUMBER = /^-?(0|[1-9]\d*)(\.\d+)?([eE][-+]?\d+)?$/;
const FULL_WIDTH = /[０-９．－]/g;
/** A spreadsheet shows numbers this way from twelve digits on. */
const ROUNDED = /^-?\d([.,]\d+)?E\+(1[1-9]|[2-9]\d)$/i;
const FORMULA_ERROR = /^#(N\/A|(REF|VALUE|DIV\/0|NUM|NULL|SPILL|CALC)!|NAME\?)$/;

/** Turns the rows of one file, in order, into messages. */
export class RowReader {
  private readonly dueTimes: DueTimes;
  private readonly single: Partial<Record<ImportColumn['role'], ImportColumn>>;
  private readonly fields: { column: ImportColumn; key: string; loose: string }[];
  private readonly occurrences = new Map<string, number>();

  constructor(
    private readonly mapping: Mapping,
    private readonly query: ImportQuery,
  ) {
    this.dueTimes = new DueTimes(query);
    this.single = Object.fromEntries(mapping.columns.map((column) => [column.role, column]));
    this.fields = mapping.columns
      .filter(isField)
      .map((column) => ({ column, key: JSON.stringify(column.field), loose: JSON.stringify(looseName(column.field)) }));
  }

  read({ number: row, cells }: SheetRow): ReadRow | RowError {
    const { due, clock, name: nameColumn, payload } = this.single;
    const cellOf = (column?: ImportColumn): string => (column && cells[column.position - 1]) ?? '';
    const members: string[] = [];
    const content: string[] = [];
    for (const { column, key, loose } of this.fields) {
      const typed = unwrapped(cellOf(column).trim());
      const cell = column.role === 'number' ? typed.replace(FULL_WIDTH, (each) => each.normalize('NFKC')) : typed;
      const problem = cell && problemOf(cell, column);
      if (problem) return errorAt(row, problem, column.header || `#${column.position}`, cell);
      if (column.field) members.push(`${key}:${jsonOf(cell, column)}`);
      if (cell) content.push(loose + cell);
    }

    const [date, time] = [unwrapped(cellOf(due)), unwrapped(cellOf(clock))];
    const dueText = `${date} ${time}`.trim();
    const dueAt = clock ? this.dueTimes.readApart(date, time) : this.dueTimes.read(dueText);
    if (typeof dueAt === 'string') return errorAt(row, dueAt, due?.header, dueText);
    const name = this.unescaped(cellOf(nameColumn)).trim() || undefined;
    if (name && name.length > MAX_NAME_LENGTH) return errorAt(row, 'long-name', nameColumn?.header, name);
    const text = payload ? this.unescaped(cellOf(payload)) : `{${members.join(',')}}`;
    const problem = payload && damageOf(text);
    if (problem) return errorAt(row, problem, payload.header, text);
    return {
      row,
      dueAt,
      dueText,
      name: name ?? (this.query.jobName || undefined),
      text,
      fingerprint: this.fingerprintOf([dueAt, name, payload ? text : content.sort()]),
    };
  }

  /** An export puts an apostrophe before whatever would run as a formula. */
  private unescaped(cell: string): string {
    return this.mapping.exported ? cell.replace(/^'(?=[-=+@\t\r＝＋－＠])/, '') : cell;
  }

  /** Identical rows are told apart by how many came before. */
  private fingerprintOf(identity: unknown[]): string {
    const digest = hash('sha256', JSON.stringify(identity)).slice(0, 24);
    const occurrence = (this.occurrences.get(digest) ?? 0) + 1;
    this.occurrences.set(digest, occurrence);
    return occurrence > 1 ? `${digest}-${occurrence}` : digest;
  }
}

/** `="007"` is how a CSV file keeps a spreadsheet from reading a number. */
function unwrapped(cell: string): string {
  return /^="([^"]*)"$/.exec(cell)?.[1] ?? cell;
}

function damageOf(cell: string): Problem | undefined {
  if (ROUNDED.test(cell)) return 'rounded-number';
  return FORMULA_ERROR.test(cell) ? 'formula-error' : undefined;
}

function problemOf(cell: string, column: ImportColumn): Problem | undefined {
  if (!column.field) return 'no-header';
  if (column.role !== 'json')
    return damageOf(cell) ?? (column.role === 'number' && !JSON_NUMBER.test(cell) ? 'not-a-number' : undefined);
  try {
    JSON.parse(jsonOf(cell, column));
    return undefined;
  } catch {
    return 'not-json';
  }
}

/** Numbers are copied as text, never parsed, so that they keep their digits. */
function jsonOf(cell: string, { role }: ImportColumn): string {
  if (role === 'text') return JSON.stringify(cell);
  return /^(true|false)$/i.test(cell) ? cell.toLowerCase() : cell || 'null';
}
