// The File System Access API, where the browser has it: files that can be written back.

declare global {
  interface Window {
    showOpenFilePicker?(options: { multiple: boolean }): Promise<FileSystemFileHandle[]>;
    showDirectoryPicker?(): Promise<FileSystemDirectoryHandle>;
  }
  interface DataTransferItem {
    getAsFileSystemHandle?(): Promise<FileSystemHandle | null>;
  }
}

/** A chosen file. Its path has a folder only if the whole folder was chosen. */
export class Picked {
  constructor(
    readonly path: string,
    public file: File,
    private readonly handle?: FileSystemFileHandle,
  ) {}

  get isWritable(): boolean {
    return this.handle !== undefined;
  }

  /** Returns false, and writes nothing, if the file has changed on disk since it was read and `force` is not set. */
  async save(text: string, force: boolean): Promise<boolean> {
    if (!this.handle) throw new Error('it was not opened from disk');
    const now = await this.handle.getFile();
    if (!force && (now.lastModified !== this.file.lastModified || now.size !== this.file.size)) return false;
    const stream = await this.handle.createWritable();
    await stream.write(text);
    await stream.close();
    this.file = await this.handle.getFile();
    return true;
  }

  async reread(): Promise<Picked> {
    return new Picked(this.path, (await this.handle?.getFile()) ?? this.file, this.handle);
  }
}

/** Whether a file or folder inside a chosen folder is worth reading. */
type Filter = (name: string, isFolder: boolean) => boolean;

async function gather(handles: (FileSystemHandle | null)[], wants: Filter, most: number): Promise<Picked[]> {
  const picked: Picked[] = [];
  async function visit(handle: FileSystemHandle, path: string): Promise<void> {
    if (handle instanceof FileSystemFileHandle) picked.push(new Picked(path, await handle.getFile(), handle));
    if (!(handle instanceof FileSystemDirectoryHandle)) return;
    for await (const child of handle.values()) {
      if (picked.length <= most && wants(child.name, child.kind === 'directory'))
        await visit(child, `${path}/${child.name}`);
    }
  }
  for (const handle of handles) if (handle) await visit(handle, handle.name);
  return picked;
}

export function hasPickers(): boolean {
  return window.showOpenFilePicker !== undefined;
}

export async function pick(isFolder: boolean, wants: Filter, most: number): Promise<Picked[]> {
  try {
    const handles = isFolder
      ? [await window.showDirectoryPicker?.()]
      : await window.showOpenFilePicker?.({ multiple: true });
    return await gather(
      (handles ?? []).map((handle) => handle ?? null),
      wants,
      most,
    );
  } catch (error) {
    if (error instanceof DOMException && error.name === 'AbortError') return [];
    throw error;
  }
}

export function fromInput(input: HTMLInputElement, wants: Filter): Picked[] {
  const isWanted = ({ path }: Picked): boolean =>
    path.split('/').every((name, depth, all) => depth === 0 || wants(name, depth < all.length - 1));
  const picked = [...(input.files ?? [])]
    .map((file) => new Picked(file.webkitRelativePath || file.name, file))
    .filter(isWanted);
  input.value = '';
  return picked;
}

export async function fromDrop(data: DataTransfer, wants: Filter, most: number): Promise<Picked[]> {
  // The browser empties `data` once the event is over, so all is asked for before the first wait.
  const files = [...data.files].map((file) => new Picked(file.name, file));
  const handles = await Promise.all(
    [...data.items].map(async (item) => (await item.getAsFileSystemHandle?.()) ?? null),
  );
  return handles.some(Boolean) ? gather(handles, wants, most) : files;
}

export function download(name: string, text: string): void {
  // With any other type, browsers add their own extension to the name.
  const href = URL.createObjectURL(new Blob([text], { type: 'application/octet-stream' }));
  Object.assign(document.createElement('a'), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
