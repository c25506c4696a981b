import { type GitObject, ObjectReader } from '../git/objects.ts';
import type { Image } from '../store/journal.ts';
import { Journals } from '../store/journal.ts';
import { ObjectStore } from '../store/objects.ts';
import { tidily } from '../store/state.ts';
import { blobId, convertedId, type HashName } from '../text/blob-id.ts';
import type { Workspace } from './workspace.ts';

const asBlob = (prefix: string): string => `${prefix}^{blob}`;
const withCrlf = (bytes: Buffer): Buffer => Buffer.from(bytes.toString('latin1').replaceAll('\n', '\r\n'), 'latin1');

/** File contents by id: from the repository where it has them, and otherwise from patchplan's own store. */
export class Images {
  readonly objects: ObjectReader | undefined;
  private readonly store: ObjectStore;
  private readonly journals: Journals;
  private readonly hash: HashName;

  constructor({ root, repository, stateDir, hash }: Workspace) {
    this.objects = repository && new ObjectReader(root);
    this.store = new ObjectStore(stateDir, hash);
    this.journals = new Journals(stateDir);
    this.hash = hash;
  }

  /** Says what `find` may be asked next. */
  expect(prefixes: readonly string[]): void {
    this.objects?.expect(prefixes.map(asBlob));
  }

  /** `inRepository` tells a blob that a checkout may filter from bytes that were read from a file. */
  async find(prefix: string): Promise<(GitObject & { inRepository: boolean }) | undefined> {
    const blob = await this.objects?.read(asBlob(prefix));
    if (blob?.id.startsWith(prefix)) return { ...blob, inRepository: true };
    const stored = await this.store.get(prefix);
    return stored && { ...stored, inRepository: false };
  }

  async load({ id, lf }: Pick<Image, 'id' | 'lf'>): Promise<Buffer | undefined> {
    // The store comes first, since a partial clone would ask its remote for a blob that it lacks.
    const found = (await this.store.get(lf ?? id)) ?? (await this.objects?.read(lf ?? id));
    const bytes = found && (lf ? withCrlf(found.bytes) : found.bytes);
    return bytes && blobId(bytes, this.hash) === id ? bytes : undefined;
  }

  /** Makes sure that a file's bytes can be loaded later. Only HEAD's blob counts as held: `git gc` may drop any other. */
  async keep(image: Image, bytes: Buffer, headId: string | undefined): Promise<Image> {
    if (image.id === headId) return image;
    if (headId && convertedId(bytes, this.hash) === headId && !/(?<!\r)\n/.test(bytes.toString('latin1')))
      return { ...image, lf: headId };
    await this.store.put(image.id, bytes);
    return image;
  }

  close(): void {
    this.objects?.close();
    tidily(() => this.store.prune(() => this.journals.neededIds()));
  }
}
