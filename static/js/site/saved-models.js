// The data folder of a site: a copy in the worker's memory of what this browser's IndexedDB holds.

export class SavedModels {
  /** Two sites on one host keep their models apart. */
  static folderFor(root) {
    return `/data/${encodeURIComponent(new URL(root).pathname)}`;
  }

  /** `onNews` is called when another window has changed them. */
  constructor(files, folder, onNews) {
    Object.assign(this, { files, folder });
    files.mkdirTree(folder);
    files.mount(files.filesystems.IDBFS, {}, folder);
    this.news = new BroadcastChannel(folder);
    this.news.onmessage = onNews;
  }

  get hasAny() {
    const models = `${this.folder}/models`;
    const names = this.files.analyzePath(models).exists ? this.files.readdir(models) : [];
    return names.some((name) => !name.startsWith("."));
  }

  /** Where storage is blocked, Python finds the folder closed, and warns that it cannot save. */
  async load() {
    this.isStored = await this.#copy(true);
    if (!this.isStored) this.files.chmod(this.folder, 0o500);
  }

  /** Storing replaces all that was there, so what other windows have saved is loaded first. */
  change(work) {
    const changeAlone = async () => {
      if (this.isStored) await this.load();
      const result = work();
      // After a failure it is not loaded again, which would drop what could not be stored.
      if (this.isStored) this.isStored = await this.#copy(false);
      this.news.postMessage(null);
      return result;
    };
    const canLock = this.isStored && navigator.locks;
    return canLock ? navigator.locks.request(this.folder, changeAlone) : changeAlone();
  }

  /** Says whether it worked. */
  #copy(isLoading) {
    return new Promise((resolve) => this.files.syncfs(isLoading, (error) => resolve(!error))).catch(
      () => false,
    );
  }
}
