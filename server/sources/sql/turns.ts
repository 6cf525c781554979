/** Lets a few pieces of work run at once, and the others in order of arrival. */
export class Turns {
  private readonly waiting = new Set<() => void>();

  constructor(private free: number) {}

  /** Work that has had no turn after `patience.ms` is never begun. */
  async run<Result>(work: () => Promise<Result>, patience?: { ms: number; refusal(): Error }): Promise<Result> {
    if (this.free) this.free--;
    else {
      await new Promise<void>((resolve, reject) => {
        this.waiting.add(resolve);
        if (patience) setTimeout(() => this.waiting.delete(resolve) && reject(patience.refusal()), patience.ms).unref();
      });
    }
    try {
      return await work();
    } finally {
      const [next] = this.waiting;
      if (next && this.waiting.delete(next)) next();
      else this.free++;
    }
  }
}
