import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import { deflateSync, inflateSync } from 'node:zlib';
import type { PromiseFsClient } from 'isomorphic-git';
import { blobId, type HashName } from '../text/blob-id.ts';
import { ifPresent, makePrivateFolder, readText, removeFile, writeWhole } from './state.ts';

/** Past this size on disk the oldest objects go, until half of it is left. */
const STORE_BYTES = 256 * 2 ** 20;
const BLOCK = 4096;

/** Most runs never touch the store, and loading this takes longer than they do. */
const library = (): Promise<typeof import('isomorphic-git')> => import('isomorphic-git');

/** isomorphic-git writes in place, where a crash would leave half an object, so its writes go through a rename. */
const client: PromiseFsClient = {
  promises: {
    readFile: async (path: string, options?: BufferEncoding) => fs.readFileSync(path, options),
    writeFile: async (path: string, data: Uint8Array | string) => writeWhole(path, data),
    mkdir: async (path: string) => makePrivateFolder(path),
    readdir: async (path: string) => fs.readdirSync(path),
    unlink: async (path: string) => fs.unlinkSync(path),
    rmdir: async (path: string) => fs.rmdirSync(path),
    stat: async (path: string) => fs.statSync(path),
    lstat: async (path: string) => fs.lstatSync(path),
    readlink: async (path: string) => fs.readlinkSync(path),
    symlink: async (target: string, path: string) => fs.symlinkSync(target, path),
  },
};

/** A private bare repository for the file contents that the user's repository does not hold. */
export class ObjectStore {
  private readonly gitdir: string;
  private readonly hash: HashName;
  private ready = false;
  private added = 0;

  constructor(stateDir: string, hash: HashName) {
    this.gitdir = join(stateDir, 'store');
    this.hash = hash;
  }

  private fileOf(oid: string): string {
    return `${this.gitdir}/objects/${oid.slice(0, 2)}/${oid.slice(2)}`;
  }

  async put(id: string, bytes: Buffer): Promise<void> {
    const { gitdir } = this;
    const oid = this.hash === 'sha1' ? id : blobId(bytes);
    const file = this.fileOf(oid);
    const stats = fs.statSync(file, { throwIfNoEntry: false });
    if (stats?.size) fs.utimesSync(file, new Date(), new Date());
    else {
      const git = await library();
      if (!this.ready && !fs.existsSync(join(gitdir, 'HEAD'))) {
        removeFile(join(gitdir, 'config'));
        await git.init({ fs: client, gitdir, bare: true });
      }
      this.ready = true;
      // A power cut can leave an object empty.
      if (stats) removeFile(file);
      // Node's zlib at its lowest level is several times as fast as the library's own.
      const object = deflateSync(Buffer.concat([Buffer.from(`blob ${bytes.length}\0`), bytes]), { level: 1 });
      await git.writeObject({ fs: client, gitdir, format: 'deflated', oid, object });
      this.added += Math.ceil(object.length / BLOCK) * BLOCK;
    }
    // isomorphic-git knows only SHA-1, so a ref leads from the repository's id to the store's.
    if (oid !== id)
      await (await library()).writeRef({ fs: client, gitdir, ref: `refs/ids/${id}`, value: oid, force: true });
  }

  /** The content whose id starts with `prefix`, if exactly one does. */
  async get(prefix: string): Promise<{ id: string; bytes: Buffer } | undefined> {
    const store = { fs: client, gitdir: this.gitdir };
    const file = this.hash === 'sha1' ? this.fileOf(prefix) : join(this.gitdir, 'refs', 'ids', prefix);
    const isWhole = prefix.length === (this.hash === 'sha1' ? 40 : 64);
    // Most misses end here, before the library is loaded.
    if (!fs.existsSync(isWhole ? file : dirname(file))) return undefined;
    const git = await library();
    try {
      const ids = isWhole
        ? [prefix]
        : this.hash === 'sha1'
          ? [await git.expandOid({ ...store, oid: prefix })]
          : (await git.listRefs({ ...store, filepath: 'refs/ids' })).filter((id) => id.startsWith(prefix));
      const [id] = ids;
      if (id === undefined || ids.length > 1) return undefined;
      const oid = this.hash === 'sha1' ? id : await git.resolveRef({ ...store, ref: `refs/ids/${id}` });
      const whole = inflateSync((await git.readObject({ ...store, oid, format: 'deflated' })).object as Uint8Array);
      const bytes = whole.subarray(whole.indexOf(0) + 1);
      return blobId(bytes) === oid ? { id, bytes } : undefined;
    } catch {
      // Pruned, ambiguous or damaged: to the caller each is a version that cannot be found.
      return undefined;
    }
  }

  /** Keeps the store within its bound, sparing the ids that `needed` gives. A running total saves walking it each time. */
  prune(needed: () => Iterable<string>, limit: number = STORE_BYTES): void {
    if (this.added === 0) return;
    const tally = join(this.gitdir, 'size');
    let total = Number(readText(tally)) + this.added;
    this.added = 0;
    if (!(total <= limit)) {
      const refs = join(this.gitdir, 'refs', 'ids');
      const spared = new Set(
        Array.from(needed(), (id) => this.fileOf(id.length === 40 ? id : readText(join(refs, id)).trim())),
      );
      const objects = fs
        .readdirSync(`${this.gitdir}/objects`)
        .flatMap((folder) =>
          fs.readdirSync(`${this.gitdir}/objects/${folder}`).map((name) => `${this.gitdir}/objects/${folder}/${name}`),
        )
        .map((file) => ({ file, ...(fs.statSync(file, { throwIfNoEntry: false }) ?? { size: 0, mtimeMs: 0 }) }))
        .map(({ file, size, mtimeMs }) => ({ file, size: Math.ceil(size / BLOCK) * BLOCK, mtimeMs }))
        .sort((a, b) => a.mtimeMs - b.mtimeMs);
      total = objects.reduce((sum, { size }) => sum + size, 0);
      for (const { file, size } of objects) {
        if (total <= limit / 2) break;
        if (spared.has(file)) continue;
        removeFile(file);
        total -= size;
      }
      for (const id of ifPresent(() => fs.readdirSync(refs)) ?? []) {
        if (!fs.existsSync(this.fileOf(readText(join(refs, id)).trim()))) removeFile(join(refs, id));
      }
    }
    writeWhole(tally, String(total));
  }
}
