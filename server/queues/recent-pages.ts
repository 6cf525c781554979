import { LRUCache } from 'lru-cache';
import type { MessageQuery } from '@/lib/schemas/queues';
import type { MessagePage, QueueReading } from '../sources/queue-source';
import type { TrackedQueue } from './queue-index';

interface RecentPage {
  page: MessagePage;
  reading: QueueReading;
  isCurrent(): Promise<boolean>;
}

/** Bounds the few changes that a source does not report, such as Redis's SWAPDB. */
const KEPT_MS = 2000;
/** Few, so that pages which nobody asks for again die young, which costs the garbage collector least. */
const KEPT_PAGES = 16;
const KEPT_BYTES = 4 * 1024 * 1024;
const ROW_BYTES = 500;

/** Spares the source a second read of a page, for as long as it vouches that the queue has not been written. */
export class RecentPages {
  private readonly pages = new LRUCache<string, RecentPage>({
    ttl: KEPT_MS,
    max: KEPT_PAGES,
    maxSize: KEPT_BYTES,
    sizeCalculation: ({ page }) =>
      page.messages.reduce(
        (sum, { payload, error }) => sum + ROW_BYTES + payload.length + (error?.length ?? 0),
        ROW_BYTES,
      ),
  });

  async of({ id, source, reading, handle }: TrackedQueue, query: MessageQuery): Promise<MessagePage> {
    const key = JSON.stringify([id, query]);
    const recent = this.pages.get(key);
    if (recent?.reading === reading && (await recent.isCurrent())) return recent.page;
    // Taken before the read, so that a write during it counts.
    const isCurrent = source.queues?.checkpoint(reading.key);
    const page = await handle.page(query, query);
    if (isCurrent) this.pages.set(key, { page, reading, isCurrent });
    return page;
  }
}
