// No test can work the system's picker, so it hands over real files from the browser's private file system.
import { readFileSync, readdirSync } from 'node:fs';
import { relative } from 'node:path';

/** Every file beneath a folder, by its path from there. */
export function filesIn(folder, prefix = '') {
  const entries = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const paths = entries.map((entry) => `${entry.parentPath}/${entry.name}`);
  return Object.fromEntries(paths.map((path) => [prefix + relative(folder, path), readFileSync(path, 'utf8')]));
}

export class Disk {
  constructor(editor) {
    Object.assign(this, { editor, page: editor.page });
  }

  /** Writes files by path. `null` deletes one. */
  write(files) {
    return this.page.evaluate(async (entries) => {
      for (const [path, text] of entries) {
        const names = path.split('/');
        const name = names.pop();
        let folder = await navigator.storage.getDirectory();
        for (const inner of names) folder = await folder.getDirectoryHandle(inner, { create: true });
        if (text === null) await folder.removeEntry(name);
        else
          await new Blob([text])
            .stream()
            .pipeTo(await (await folder.getFileHandle(name, { create: true })).createWritable());
      }
    }, Object.entries(files));
  }

  /** Every file, by path. */
  read() {
    return this.page.evaluate(async () => {
      const [files, decoder] = [{}, new TextDecoder('utf-8', { ignoreBOM: true })];
      const visit = async (folder, prefix) => {
        for await (const [name, entry] of folder) {
          if (entry.kind === 'directory') await visit(entry, `${prefix}${name}/`);
          else files[prefix + name] = decoder.decode(await (await entry.getFile()).arrayBuffer());
        }
      };
      await visit(await navigator.storage.getDirectory(), '');
      return files;
    });
  }

  /** Makes every picker answer with this path. */
  aimPickers(path) {
    return this.page.evaluate(async (names) => {
      const name = names.pop();
      let folder = await navigator.storage.getDirectory();
      for (const inner of names) folder = await folder.getDirectoryHandle(inner);
      window.showDirectoryPicker = () => folder.getDirectoryHandle(name, { create: true });
      window.showOpenFilePicker = async () => [await folder.getFileHandle(name)];
      window.showSaveFilePicker = () => folder.getFileHandle(name, { create: true });
    }, path.split('/'));
  }

  async open(path) {
    await this.aimPickers(path);
    await this.editor.press('Open…');
    await this.editor.press(path.includes('.') ? 'Open files…' : 'Open a folder…');
  }
}
