import { toInstant } from '@/lib/instant';
import type { GroupList, GroupQuery, LockGroup } from '@/lib/schemas/lock-groups';
import { percentileMs } from '../durations';
import { searched } from '../paging';
import { type Grouping, HOUR_MS, type HoldStatistics } from './hold-statistics';
import { emptyTotals, type HoldTotals } from './hold-totals';
import type { HolderNames } from './holder-names';
import type { LockIndex } from './lock-index';
import { byText } from './lock-listing';
import { sortedPageOf } from './sorted-page';

interface Group {
  source: string;
  name: string;
  totals: HoldTotals;
  held: number;
  waiters: number;
  /** The figure that the list is sorted by. */
  rank: number;
}

const NO_HOLDS = emptyTotals();
const byRank = (a: Group, b: Group): number =>
  b.rank - a.rank || b.held - a.held || byText(a.name, b.name) || byText(a.source, b.source);

/** Locks summed by the pattern of their names or by their holder: what is held now, and how holds have gone. */
export class LockGroups {
  constructor(
    private readonly index: LockIndex,
    private readonly statistics: HoldStatistics,
    private readonly holderNames: HolderNames,
    /** When this store first watched anything. A rate is over the time watched. */
    private readonly firstWatchedAt: number,
  ) {}

  async list(grouping: Grouping, query: GroupQuery): Promise<GroupList> {
    const now = Date.now();
    const wantedFrom = now - query.hours * HOUR_MS;
    const from = Math.max(wantedFrom - (wantedFrom % HOUR_MS), this.firstWatchedAt);
    const groups = this.groupsOf(grouping, await this.statistics.since(grouping, from));
    const viewOf = (group: Group): LockGroup => this.viewOf(group, grouping, Math.max(now - from, 1000));
    // Where each lock has a holder of its own there are as many groups as locks, so few are made into views.
    for (const group of groups) {
      if (query.sort === 'held') group.rank = group.held;
      else if (group.totals.holds) group.rank = viewOf(group)[query.sort] ?? 0;
    }
    const matches = searched(groups, query.q, ({ name }) => `${name} ${this.labelOf(grouping, name) ?? ''}`);
    const page = sortedPageOf(matches, query, byRank);
    return { ...page, items: page.items.map(viewOf), from: toInstant(from) };
  }

  private groupsOf(grouping: Grouping, past: Pick<Group, 'source' | 'name' | 'totals'>[]): Group[] {
    const groups: Group[] = [];
    const bySource = new Map<string, Map<string, Group>>();
    const groupOf = (source: string, name: string): Group => {
      const byName = bySource.get(source) ?? new Map<string, Group>();
      let group = byName.get(name);
      if (!group) {
        group = { source, name, totals: NO_HOLDS, held: 0, waiters: 0, rank: 0 };
        bySource.set(source, byName.set(name, group));
        groups.push(group);
      }
      return group;
    };

    for (const { source, name, totals } of past) groupOf(source, name).totals = totals;
    for (const { source, pattern, holds, reading } of this.index.all()) {
      for (const name of grouping === 'pattern' ? [pattern] : new Set(holds.map(({ group }) => group))) {
        if (name === null) continue;
        const group = groupOf(source.id, name);
        group.held += 1;
        group.waiters += reading.waiters ?? 0;
      }
    }
    return groups;
  }

  private labelOf(grouping: Grouping, name: string): string | null {
    return grouping === 'holder' ? this.holderNames.of(name) : null;
  }

  private viewOf({ source, name, totals, held, waiters }: Group, grouping: Grouping, spanMs: number): LockGroup {
    const { holds, contended, uncontended, expired, forced, maxMs } = totals;
    return {
      id: `${source} ${name}`,
      source,
      name,
      label: this.labelOf(grouping, name),
      held,
      waiters,
      holds,
      holdsPerMinute: (holds * 60_000) / spanMs,
      p50Ms: percentileMs(totals, 0.5),
      p95Ms: percentileMs(totals, 0.95),
      maxMs: holds ? maxMs : null,
      contended: contended + uncontended ? contended : null,
      expired,
      forced,
    };
  }
}
