import { groupBy } from '@/server/group-by';
import type { Table } from '../table';

type Fits = (table: Table) => boolean;

export const having =
  (...columns: string[]): Fits =>
  (table) =>
    table.has(...columns);

/**
 * The complete sets of tables, one for each table in the leading role. Roles are told by columns. Names only say which
 * set a table belongs to, and keep a copy such as `qrtz_triggers_bak` from being taken for the original.
 */
export function findTableSets<Role extends string>(
  tables: readonly Table[],
  roles: Record<Role, Fits>,
  leadingRole: NoInfer<Role>,
): Record<Role, Table>[] {
  const fitting = (role: Role): Table[] => tables.filter(roles[role]).sort((a, b) => a.name.length - b.name.length);
  const sets = new Map(fitting(leadingRole).map((leader) => [leader, new Map([[leadingRole, leader]])]));
  const leadersBySchema = groupBy(sets.keys(), ({ schema }) => schema);

  const names = Object.keys(roles) as Role[];
  for (const role of names) {
    for (const table of fitting(role)) {
      const [leader] =
        leadersBySchema.get(table.schema)?.toSorted((a, b) => sharedWords(b, table) - sharedWords(a, table)) ?? [];
      const set = leader && sets.get(leader);
      if (set && !set.has(role)) set.set(role, table);
    }
  }
  const complete = [...sets.values()].filter((set) => set.size === names.length);
  return complete.map((set) => Object.fromEntries(set) as Record<Role, Table>);
}

function sharedWords(a: Table, b: Table): number {
  const [words, others] = [a.name.split('_'), b.name.split('_')];
  const differing = words.findIndex((word, index) => word !== others[index]);
  return differing < 0 ? words.length : differing;
}
