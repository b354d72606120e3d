// The source pane as the app sees it. CodeMirror is fetched second, and is then told all that it has missed.
import type { Hooks, SourceEditor } from './editor';

/** The file of the editor's bundle, beside the page. */
declare const EDITOR_SCRIPT: string;

declare global {
  /** Set by that bundle. */
  var mcpformEditor: { SourceEditor: typeof SourceEditor } | undefined;
}

const arrivals = new EventTarget();

/** A classic script, since a browser may remember that an `import` has failed and not try again. */
export function loadEditor(): Promise<unknown> {
  if (globalThis.mcpformEditor) return Promise.resolve();
  return new Promise((resolve, reject) => {
    const onload = (): void => resolve(arrivals.dispatchEvent(new Event('load')));
    document.head.append(
      Object.assign(document.createElement('script'), { src: EDITOR_SCRIPT, onload, onerror: reject }),
    );
  });
}

export class SourcePane {
  private editor?: SourceEditor;
  private readonly missed: ((editor: SourceEditor) => void)[] = [];

  constructor(parent: HTMLElement, hooks: Hooks) {
    const start = (): void => {
      if (!globalThis.mcpformEditor || this.editor) return;
      this.editor = new globalThis.mcpformEditor.SourceEditor(parent, hooks);
      for (const job of this.missed.splice(0)) job(this.editor);
    };
    arrivals.addEventListener('load', start);
    start();
  }

  private tell(job: (editor: SourceEditor) => void): void {
    if (this.editor) job(this.editor);
    else this.missed.push(job);
  }

  show(...file: Parameters<SourceEditor['show']>): void {
    this.tell((editor) => editor.show(...file));
  }

  keepOnly(files: Uint32Array): void {
    // The array is a view of the app's memory, which changes.
    const kept = files.slice();
    this.tell((editor) => editor.keepOnly(kept));
  }

  apply(...step: Parameters<SourceEditor['apply']>): void {
    this.tell((editor) => editor.apply(...step));
  }

  applyTogether(parts: string): void {
    this.tell((editor) => editor.applyTogether(parts));
  }

  annotate(marks: string, shaded: string): void {
    this.tell((editor) => editor.annotate(marks, shaded));
  }

  select(from: number, to: number): void {
    this.tell((editor) => editor.select(from, to));
  }

  scrollTo(offset: number): void {
    this.tell((editor) => editor.scrollTo(offset));
  }

  // These two are never kept for later, when the app's text may have moved on.
  undo(): void {
    this.editor?.undo();
  }

  redo(): void {
    this.editor?.redo();
  }
}
