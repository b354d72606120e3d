// Files and folders that the user chose, and the File System Access API where the browser has it.

import { fetchExtra } from './extras';
import { IGNORE_FILES, ignoredBy } from './ignoring';

declare global {
  interface Window {
    showOpenFilePicker?(options: { multiple: boolean }): Promise<FileSystemFileHandle[]>;
    showDirectoryPicker?(): Promise<FileSystemDirectoryHandle>;
    showSaveFilePicker?(options: { suggestedName: string }): Promise<FileSystemFileHandle>;
  }
  interface DataTransferItem {
    getAsFileSystemHandle?(): Promise<FileSystemHandle | null>;
  }
  interface FileSystemHandle {
    requestPermission?(options: { mode: 'read' | 'readwrite' }): Promise<PermissionState>;
  }
}

/** A file, and its path inside the chosen folder. A file that was chosen alone has its name for a path. */
interface Picked {
  path: string;
  file: File;
  isIgnored?: boolean;
}

/** Whether a file or folder inside a chosen folder is worth reading. */
type Filter = (name: string, isFolder: boolean) => boolean;

/** One chosen file or folder. */
interface Choice {
  name: string;
  isFolder: boolean;
  /** What it can be written through. */
  handle?: FileSystemHandle;
  /** Stops once it has more than `most`. */
  list(wants: Filter, most: number): Promise<Picked[]>;
  /** Finds a file that `list` may have left out. */
  find(path: string): Promise<Picked | undefined>;
}

/** `undefined` in place of the one error that is an answer. */
async function unless<T>(name: string, promise: Promise<T> | undefined): Promise<T | undefined> {
  try {
    return await promise;
  } catch (error) {
    if (error instanceof DOMException && error.name === name) return undefined;
    throw error;
  }
}

async function reach(root: FileSystemHandle, path: string, create: boolean): Promise<FileSystemFileHandle> {
  if (root instanceof FileSystemFileHandle) return root;
  const names = path.split('/');
  let folder = root as FileSystemDirectoryHandle;
  for (const name of names.slice(0, -1)) folder = await folder.getDirectoryHandle(name, { create });
  return folder.getFileHandle(names.at(-1) ?? '', { create });
}

async function find(root: FileSystemHandle, path: string): Promise<Picked | undefined> {
  const found = reach(root, path, false).then(async (handle) => ({ path, file: await handle.getFile() }));
  return unless('NotFoundError', found);
}

/** `undefined` if it has more than `mostBytes`. Asking a file for its size would block the page while the disk answers. */
export function read({ file }: Picked, mostBytes: number): Promise<Uint8Array | undefined> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onloadstart = reader.onprogress = ({ total }) => total > mostBytes && reader.abort();
    reader.onabort = () => resolve(undefined);
    reader.onload = () => resolve(new Uint8Array(reader.result as ArrayBuffer));
    reader.onerror = () => reject(new Error('the browser could not read it'));
    reader.readAsArrayBuffer(file);
  });
}

const andIgnoreFiles =
  (wants: Filter): Filter =>
  (name, isFolder) =>
    wants(name, isFolder) || (!isFolder && IGNORE_FILES.includes(name));

/** Takes the ignore files out of a folder's files, and marks those that they list. */
async function heedingIgnoreFiles(all: Picked[]): Promise<Picked[]> {
  const isIgnoreFile = ({ path }: Picked): boolean => IGNORE_FILES.includes(path.split('/').at(-1) ?? '');
  const texts = all.filter(isIgnoreFile).map(async ({ path, file }) => [path, await file.text()] as const);
  const isIgnored = ignoredBy(new Map(await Promise.all(texts)));
  return all.filter((picked) => !isIgnoreFile(picked)).map((one) => ({ ...one, isIgnored: isIgnored(one.path) }));
}

export function choiceOf(root: FileSystemHandle): Choice {
  async function list(wants: Filter, most: number): Promise<Picked[]> {
    if (root instanceof FileSystemFileHandle) return [{ path: root.name, file: await root.getFile() }];
    const found: [string, FileSystemFileHandle][] = [];
    let count = 0;
    async function visit(folder: FileSystemDirectoryHandle, prefix: string): Promise<void> {
      for await (const child of folder.values()) {
        if (count > most || !andIgnoreFiles(wants)(child.name, child.kind === 'directory')) continue;
        if (child instanceof FileSystemDirectoryHandle) await visit(child, `${prefix}${child.name}/`);
        if (child instanceof FileSystemFileHandle) found.push([prefix + child.name, child]);
        if (child.kind === 'file' && wants(child.name, false)) count++;
      }
    }
    await visit(root as FileSystemDirectoryHandle, '');
    return heedingIgnoreFiles(
      await Promise.all(found.map(async ([path, one]) => ({ path, file: await one.getFile() }))),
    );
  }
  return { name: root.name, isFolder: root.kind === 'directory', handle: root, list, find: (path) => find(root, path) };
}

function readOnly(name: string, isFolder: boolean, all: Picked[]): Choice {
  const isWanted = (path: string, wants: Filter): boolean =>
    path.split('/').every((part, depth, parts) => andIgnoreFiles(wants)(part, depth < parts.length - 1));
  return {
    name,
    isFolder,
    list: async (wants) => (isFolder ? heedingIgnoreFiles(all.filter(({ path }) => isWanted(path, wants))) : all),
    find: async (path) => all.find((picked) => picked.path === path),
  };
}

const alone = (file: File): Choice => readOnly(file.name, false, [{ path: file.name, file }]);

export function hasPickers(): boolean {
  return window.showOpenFilePicker !== undefined;
}

/** Empty if the user cancels. */
export async function pick(isFolder: boolean): Promise<Choice[]> {
  const picking = isFolder
    ? window.showDirectoryPicker?.().then((folder) => [folder])
    : window.showOpenFilePicker?.({ multiple: true });
  return ((await unless<FileSystemHandle[]>('AbortError', picking)) ?? []).map(choiceOf);
}

/** Asks where a new file is to go. */
export function pickTarget(suggestedName: string): Promise<FileSystemFileHandle | undefined> {
  return unless('AbortError', window.showSaveFilePicker?.({ suggestedName }));
}

/** Empties the input, so that the same files can be chosen again. */
export function takeFiles(input: HTMLInputElement): Picked[] {
  const files = [...(input.files ?? [])];
  input.value = '';
  return files.map((file) => ({ path: file.webkitRelativePath || file.name, file }));
}

export async function fromInput(input: HTMLInputElement): Promise<Choice[]> {
  const all = takeFiles(input);
  if (!input.webkitdirectory) return all.map(({ file }) => alone(file));
  const name = all[0]?.path.split('/')[0] ?? '';
  const inside = all.map(({ path, file }) => ({ path: path.slice(name.length + 1), file }));
  return [readOnly(name, true, inside)];
}

export async function sampleProject(name: string): Promise<Choice[]> {
  const files = JSON.parse(await fetchExtra('sample-project.json')) as [string, string][];
  return [
    readOnly(
      name,
      true,
      files.map(([path, text]) => ({ path, file: new File([text], path) })),
    ),
  ];
}

export async function fromDrop(data: DataTransfer): Promise<Choice[]> {
  // The browser empties `data` once the event is over, so all is asked for before the first wait.
  const files = [...data.files].map(alone);
  const handles = await Promise.all([...data.items].map(async (item) => item.getAsFileSystemHandle?.()));
  return handles.some(Boolean) ? handles.flatMap((handle) => (handle ? [choiceOf(handle)] : [])) : files;
}

/** Asks the user, unless they have agreed since the browser started. */
export async function permit(root: FileSystemHandle, toWrite: boolean): Promise<void> {
  const answer = (await root.requestPermission?.({ mode: toWrite ? 'readwrite' : 'read' })) ?? 'granted';
  if (answer !== 'granted') throw new Error('the browser was not given permission');
}

export async function chooseAgain(root: FileSystemHandle): Promise<Choice[]> {
  await permit(root, false);
  return [choiceOf(root)];
}

/** Writes only over the file that was `seen` there a moment ago, or where there was none. */
export async function write(root: FileSystemHandle, path: string, text: string, seen?: Picked): Promise<void> {
  const now = await find(root, path);
  if (now?.file.lastModified !== seen?.file.lastModified || now?.file.size !== seen?.file.size)
    throw new Error('it changed on disk just now');
  const stream = await (await reach(root, path, true)).createWritable();
  await stream.write(text);
  await stream.close();
}
