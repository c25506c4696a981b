import type { Batch } from '../model/batch.ts';
import type { Images } from './images.ts';
import type { Target } from './paths.ts';

const MOST_FILES = 64;
const MOST_BYTES = 2 ** 22;

/** Asks git for the old versions of several files at once. One at a time, a stale run would mostly be waiting. */
export class ReadAhead {
  private readonly images: Images;
  private readonly items: readonly { batch: Batch; source?: Target | undefined }[];
  /** The item that last needed a version, and the first that has not been asked about. */
  private at = 0;
  private end = 0;
  private window = 1;

  constructor(images: Images, items: ReadAhead['items']) {
    this.images = images;
    this.items = items;
  }

  /** Called, in the run's order, for a batch that needs old versions. `idsOf` guesses those that any batch would. */
  from(batch: Batch, idsOf: (batch: Batch) => readonly string[]): void {
    while (this.items[this.at]!.batch !== batch) this.at++;
    if (this.at < this.end) return;
    // A partial clone fetches whatever is asked for, so the guessing grows only while file after file is stale.
    this.window = this.at === this.end ? Math.min(2 * this.window, MOST_FILES) : 1;
    const ids: string[] = [];
    let bytes = 0;
    for (this.end = this.at; this.end < this.at + this.window && this.end < this.items.length && bytes < MOST_BYTES; ) {
      const { batch: next, source } = this.items[this.end++]!;
      const wanted = idsOf(next);
      bytes += wanted.length * (source?.stats?.size ?? 0);
      ids.push(...wanted);
    }
    this.images.expect(ids);
  }
}
