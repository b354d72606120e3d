// Files and folders that the user chose, and the File System Access API where the browser has it.

import { fetchExtra } from './extras';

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

export function choiceOf(root: FileSystemHandle): Choice {
  async function list(wants: Filter, most: number): Promise<Picked[]> {
    const picked: Picked[] = [];
    async function visit(handle: FileSystemHandle, names: string[]): Promise<void> {
      if (handle instanceof FileSystemFileHandle)
        picked.push({ path: names.join('/') || handle.name, file: await handle.getFile() });
      if (!(handle instanceof FileSystemDirectoryHandle)) return;
      for await (const child of handle.values()) {
        if (picked.length <= most && wants(child.name, child.kind === 'directory'))
          await visit(child, [...names, child.name]);
      }
    }
    await visit(root, []);
    return picked;
  }
  return { name: root.name, isFolder: root.kind === 'directory', handle: root, list, find: (path) => find(root, path) };
}

function readOnly(name: string, isFolder: boolean, all: Picked[]): Choice {
  const isWanted = (path: string, wants: Filter): boolean =>
    !isFolder || path.split('/').every((part, depth, parts) => wants(part, depth < parts.length - 1));
  return {
    name,
    isFolder,
    list: async (wants) => all.filter(({ path }) => isWanted(path, wants)),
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

/** Writes only over the file that was `seen` there a moment ago, or where there was none. */
export async function write(root: FileSystemHandle, path: string, text: string, seen?: Picked): Promise<void> {
  const now = await find(root, path);
  if (now?.file.lastModified !== seen?.file.lastModified || now?.file.size !== seen?.file.size)
    throw new Error('it changed on disk just now');
  const stream = await (await reach(root, path, true)).createWritable();
  await stream.write(text);
  await stream.close();
}
