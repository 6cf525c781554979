import { isField } from '@/lib/import-roles';
import type { ImportColumn, ImportQuery, RowError } from '@/lib/schemas/imports';
import type { PayloadField } from '@/lib/schemas/payloads';
import { EXPORT_HEADER } from '../queues/message-export';
import { Refusal } from '../refusal';
import { withoutMidnight } from './due-times';
import { dueLikeness, looseName } from './headers';
import { errorAt } from './row-errors';
import type { SheetRow } from './sheet';

type Role = ImportColumn['role'];

export interface Mapping {
  columns: ImportColumn[];
  /** What keeps every row from being read. */
  errors: RowError[];
  /** The file is one of Lockwatch's own exports. */
  exported: boolean;
}

const EXPORT_ROLES: Record<string, Role> = { name: 'name', dueat: 'due', payload: 'payload' };
const FIELD_ROLES: Partial<Record<PayloadField['type'], Role>> = {
  integer: 'number',
  decimal: 'number',
  boolean: 'json',
};
/** Also forms that cannot be read. Passed over, such a column would leave every message due at midnight. */
const TIME_OF_DAY = /^\p{sc=Han}{0,2} ?\d{1,2}([:时時点點h]|(\.\d\d)? ?[ap]\.? ?m\b)|^\d{1,4}([.,]\d+)?$/iu;
const HAS_TIME = /[:时時点點]|\d ?[ap]\.?m\b|^\d{10}|^\d{5}[.,]/i;

/** Gives each column its role: as the request says, else as its header and the queue's own fields suggest. */
export function mapColumns(
  header: SheetRow,
  rows: readonly SheetRow[],
  query: ImportQuery,
  known: readonly PayloadField[],
): Mapping {
  const names = header.cells.map(looseName);
  const exported = EXPORT_HEADER.every((name) => names.includes(looseName(name)));
  const columns = columnsOf(header, rows);
  for (const column of columns) {
    const field =
      known.find(({ name }) => name === column.header) ??
      known.find(({ name }) => looseName(name) === looseName(column.header));
    if (exported) column.role = EXPORT_ROLES[looseName(column.header)] ?? 'ignore';
    else if (field) Object.assign(column, { field: field.name, role: FIELD_ROLES[field.type] ?? 'text' });
  }
  const chosen = applyChoices(columns, query, known);

  const errors: RowError[] = [];
  const complain = (code: RowError['code'], about: readonly ImportColumn[]): void => {
    errors.push(errorAt(header.number, code, '', about.map((column) => column.header).join(', ')));
  };
  if (!columns.some(({ role }) => role === 'due')) {
    const candidates = findDue(columns.filter((column) => !chosen.has(column)));
    if (!candidates.length) complain('no-due-column', columns);
    else if (candidates.length > 1) complain('several-due-columns', candidates);
  }
  if (columns.some(({ role }) => role === 'payload'))
    for (const column of columns.filter(isField)) column.role = 'ignore';
  const fields = columns.filter((column) => isField(column) && column.field);
  for (const column of fields) {
    if (fields.find(({ field }) => field === column.field) !== column)
      complain('duplicate-header', [{ ...column, header: column.field }]);
  }
  return { columns, errors, exported };
}

function columnsOf(header: SheetRow, rows: readonly SheetRow[]): ImportColumn[] {
  const examples = header.cells.map(() => '');
  for (const { cells } of rows) for (let at = 0; at < cells.length; at += 1) examples[at] ||= cells[at]?.trim() ?? '';
  return examples
    .map((example, at): ImportColumn => {
      const name = (header.cells[at] ?? '')
        .replace(/\p{Cf}/gu, '')
        .replace(/\s+/g, ' ')
        .trim();
      return { position: at + 1, header: name, example: example.slice(0, 100), role: 'text', field: name };
    })
    .filter((column) => column.header || column.example);
}

/** Gives the columns that the request has spoken for. */
function applyChoices(columns: ImportColumn[], query: ImportQuery, known: readonly PayloadField[]): Set<ImportColumn> {
  const chosen = new Set<ImportColumn>();
  const choose = (reference: string): ImportColumn => {
    const column =
      columns.find(({ position, header }) => reference === `#${position}` || reference === header) ??
      columns.find(({ header }) => looseName(header) === looseName(reference));
    if (!column) {
      const headers = columns.map(({ header }) => header).join(', ');
      throw new Refusal(422, 'invalid-input', `The file has no column "${reference}". It has: ${headers}.`);
    }
    chosen.add(column);
    return column;
  };

  for (const pair of query.fields ?? []) {
    const [, reference = pair, name] = /^(.*?):(.*)$/.exec(pair) ?? [];
    const column = choose(reference);
    column.field = name?.trim() || column.field;
    column.role = FIELD_ROLES[known.find((field) => field.name === column.field)?.type ?? 'text'] ?? 'text';
  }
  for (const [role, references = []] of [
    ['number', query.numbers],
    ['json', query.json],
    ['ignore', query.ignore],
  ] as const) {
    for (const reference of references) choose(reference).role = role;
  }
  for (const role of ['due', 'clock', 'name', 'payload'] as const) {
    const reference = query[role];
    if (!reference) continue;
    for (const column of columns) if (column.role === role) column.role = 'ignore';
    choose(reference).role = role;
  }
  return chosen;
}

/** Marks the due column if there is just one candidate, and a column beside it that has only times of day. */
function findDue(columns: readonly ImportColumn[]): ImportColumn[] {
  const likely = columns.filter(({ header }) => dueLikeness(header));
  const clocks = likely.filter(({ example }) => TIME_OF_DAY.test(example.normalize('NFKC')));
  const dates = likely.length > clocks.length ? likely.filter((column) => !clocks.includes(column)) : likely;
  const best = Math.max(...dates.map(({ header }) => dueLikeness(header)));
  const candidates = dates.filter(({ header }) => dueLikeness(header) === best);
  const [due] = candidates;
  if (!due || candidates.length > 1) return candidates;
  if (clocks[0] && !HAS_TIME.test(withoutMidnight(due.example.normalize('NFKC')))) clocks[0].role = 'clock';
  due.role = 'due';
  return candidates;
}
