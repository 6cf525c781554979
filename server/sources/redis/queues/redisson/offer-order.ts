import { chunksOf } from '@/server/chunks';
import type { QueueHandle } from '../../../queue-source';
import { headIn, headOf } from './members';
import type { MemberReader } from './reader';

/** Fewer are sought one by one sooner than the list is read. */
const WORTH_READING = 200;
const READ_AT_ONCE = 250;
const PLACES_PER_BLOCK = 1024;

/**
 * A delayed message is also in a list, in the order of offering, and finding it there takes as long as it lies deep.
 * So a bulk removal reads that list once, and from then on works out where each of its messages has got to.
 */
export class OfferOrder {
  private readonly removed: Uint8Array;
  private readonly removedInBlock: Uint16Array;

  private constructor(
    /** By the head of each id, as the list was read. */
    private readonly places: Map<string, number>,
    length: number,
  ) {
    this.removed = new Uint8Array(length);
    this.removedInBlock = new Uint16Array(Math.ceil(length / PLACES_PER_BLOCK));
  }

  static async read(reader: MemberReader, ids: string[]): Promise<OfferOrder | undefined> {
    if (ids.length <= WORTH_READING) return undefined;
    const [unseen, places] = [new Set(ids.map(headIn)), new Map<string, number>()];
    let place = 0;
    for await (const members of reader.offered()) {
      for (const head of members.map(headOf)) {
        if (unseen.delete(head)) places.set(head, place);
        place += 1;
      }
      if (!unseen.size) break;
    }
    return new OfferOrder(places, place);
  }

  /** In the list's own order, those that leave together lie close together. */
  async sort(queue: QueueHandle, ids: string[], byDueTime: boolean): Promise<string[]> {
    const dueTimes: number[] = [];
    for (const chunk of chunksOf(byDueTime ? ids : [], READ_AT_ONCE))
      for (const message of await queue.paced(() => queue.read(chunk))) dueTimes.push(message?.dueAt ?? 0);
    return ids
      .map((id, index) => ({ id, dueAt: dueTimes[index] ?? 0, place: this.places.get(headIn(id)) ?? 0 }))
      .sort((a, b) => a.dueAt - b.dueAt || a.place - b.place)
      .map(({ id }) => id);
  }

  /** Where it is now, unless others have taken messages out ahead of it. */
  placeOf(id: string): number | undefined {
    const read = this.places.get(headIn(id));
    if (read === undefined) return undefined;
    const ownBlock = Math.floor(read / PLACES_PER_BLOCK);
    let place = read;
    for (let block = 0; block < ownBlock; block++) place -= this.removedInBlock[block] ?? 0;
    for (let each = ownBlock * PLACES_PER_BLOCK; each < read; each++) place -= this.removed[each] ?? 0;
    return place;
  }

  noteRemoved(id: string): void {
    const read = this.places.get(headIn(id));
    if (read === undefined) return;
    this.places.delete(headIn(id));
    const block = Math.floor(read / PLACES_PER_BLOCK);
    this.removed[read] = 1;
    this.removedInBlock[block] = (this.removedInBlock[block] ?? 0) + 1;
  }
}
