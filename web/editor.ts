// CodeMirror behind a small interface. It holds a view of each file and its undo history, and knows nothing of agents.
import {
  acceptCompletion,
  autocompletion,
  type CompletionContext,
  type CompletionResult,
} from '@codemirror/autocomplete';
import {
  defaultKeymap,
  history,
  invertedEffects,
  isolateHistory,
  redo,
  redoDepth,
  undo,
  undoDepth,
} from '@codemirror/commands';
import { lintKeymap, setDiagnostics, type Diagnostic } from '@codemirror/lint';
import {
  Annotation,
  ChangeSet,
  EditorState,
  StateEffect,
  Transaction,
  type Extension,
  type StateCommand,
  type Text,
} from '@codemirror/state';
import { EditorView, hoverTooltip, keymap, lineNumbers, type Tooltip } from '@codemirror/view';
import { appearance, setShaded, type Tokens } from './appearance';
import { Backlog } from './backlog';
import { typing } from './typing';

/** From, to and the new text. Offsets count UTF-16 units, and a line break is one. */
type Edit = [number, number, string];

/** The app's side. Structured values cross as JSON. */
export interface Hooks {
  /** `layout` is the one to restore, after an undo or a redo. Returns the text's new layout. */
  edited(file: number, edits: string, layout: string | undefined): string;
  /** A shared step cannot be undone or redone, because it is not the next one in this file's history. */
  blocked(file: number, isUndo: boolean): void;
  historyChanged(canUndo: boolean, canRedo: boolean): void;
  /** Whether the text may grow to this length. */
  admits(length: number): boolean;
  pastedOverAll(text: string): void;
  tokens(from: number, to: number): string;
  complete(offset: number): string;
  explain(offset: number): string;
  fix(version: string, problem: number, fix: number): void;
}

interface Mark {
  from: number;
  to: number;
  severity: Diagnostic['severity'];
  message: string;
  fixes: string[];
  /** Of the text that the fixes are for. */
  version: string;
}

/** One file's part of a step that several share. */
interface Part {
  file: number;
  /** As it was, for a file that has not been shown yet. */
  text: string;
  isMarkdown: boolean;
  layouts: [before: string, after: string];
  steps: Edit[][];
}

const fromApp = Annotation.define<true>();
/** The BOM and line ends are not in this view, so each step in the history carries them as an opaque string. */
const restoreLayout = StateEffect.define<string>();

/** The files that share a step. The same array is in each one's history. */
const sharedWith = StateEffect.define<number[]>();

const sharersOf = (step: Transaction | undefined): number[] | undefined =>
  step?.effects.find((effect) => effect.is(sharedWith))?.value as number[] | undefined;

/** What a command would do, without doing it. */
function rehearse(command: StateCommand, state: EditorState): Transaction | undefined {
  let found: Transaction | undefined;
  command({ state, dispatch: (step) => (found = step) });
  return found;
}

function composed(steps: Edit[][], length: number): ChangeSet {
  const next = (changes: ChangeSet, edits: Edit[]): ChangeSet => {
    const specs = edits.map(([from, to, insert]) => ({ from, to, insert }));
    return changes.compose(ChangeSet.of(specs, changes.newLength));
  };
  return steps.reduce(next, ChangeSet.empty(length));
}

export class SourceEditor {
  private readonly view: EditorView;
  private readonly hidden = new Map<number, EditorState>();
  /** While the user types in a form, the field and its problems are painted first, and this view follows. */
  private readonly backlog = new Backlog();
  private readonly hooks: Hooks;
  private file = -1;
  private readonly layouts = new Map<number, string>();

  constructor(parent: HTMLElement, hooks: Hooks) {
    this.hooks = hooks;
    this.view = new EditorView({ parent });
    for (const approach of ['pointerdown', 'focusin', 'drop'])
      parent.addEventListener(approach, () => this.backlog.finish(), { capture: true });
  }

  show(file: number, text: string, layout: string, isMarkdown: boolean): void {
    this.backlog.finish();
    this.hidden.set(this.file, this.view.state);
    const state =
      this.hidden.get(file) ?? EditorState.create({ doc: text, extensions: this.extensions(file, isMarkdown) });
    this.hidden.delete(file);
    this.file = file;
    this.layouts.set(file, layout);
    this.view.setState(state);
    this.reportHistory();
  }

  keepOnly(files: Uint32Array): void {
    for (const file of this.hidden.keys()) if (!files.includes(file)) this.hidden.delete(file);
  }

  /** Applies sets of edits in turn, as one step. With `joins`, that step is the one before. */
  apply(steps: string, layout: string, joins: boolean): void {
    this.backlog.add(() => this.edit(steps, layout, joins));
    // A new step changes what Undo and Redo offer, so it cannot wait. Nor can one made under the caret.
    if (!joins || this.view.hasFocus) this.backlog.finish();
  }

  private edit(steps: string, layout: string, joins: boolean): void {
    const changes = composed(JSON.parse(steps) as Edit[][], this.view.state.doc.length);
    // The history always joins composed input to the step before it.
    const step = joins ? Transaction.userEvent.of('input.type.compose') : isolateHistory.of('before');
    const effects: StateEffect<unknown>[] = [restoreLayout.of(layout)];
    let lastEdit: number | undefined;
    changes.iterChangedRanges((_from, _to, from) => (lastEdit ??= from));
    if (lastEdit !== undefined && !joins && this.canScroll())
      effects.push(EditorView.scrollIntoView(lastEdit, { yMargin: 60 }));
    this.view.dispatch({ changes, effects, annotations: [fromApp.of(true), step] });
  }

  /** Applies edits to several files as one step, which the current file has too. */
  applyTogether(json: string): void {
    this.backlog.finish();
    const parts = JSON.parse(json) as Part[];
    const layout = this.layouts.get(this.file) ?? '';
    if (parts.every(({ file }) => file !== this.file))
      parts.push({ file: this.file, text: '', isMarkdown: false, layouts: [layout, layout], steps: [] });
    const sharers = parts.map(({ file }) => file);
    for (const { file, text, isMarkdown, layouts, steps } of parts) {
      const state =
        this.stateOf(file) ?? EditorState.create({ doc: text, extensions: this.extensions(file, isMarkdown) });
      this.layouts.set(file, layouts[0]);
      const effects = [restoreLayout.of(layouts[1]), sharedWith.of(sharers)];
      const annotations = [fromApp.of(true), isolateHistory.of('full')];
      this.take(file, state.update({ changes: composed(steps, state.doc.length), effects, annotations }));
    }
  }

  undo(): void {
    this.travel(undo);
  }

  redo(): void {
    this.travel(redo);
  }

  private stateOf(file: number): EditorState | undefined {
    return file === this.file ? this.view.state : this.hidden.get(file);
  }

  private take(file: number, step: Transaction): void {
    if (file === this.file) return this.view.dispatch(step);
    this.hidden.set(file, step.state);
    this.report(file, step);
  }

  /** A shared step is taken in all of its files that are still open, or in none. */
  private travel(command: StateCommand): true {
    this.backlog.finish();
    const sharers = sharersOf(rehearse(command, this.view.state));
    const steps = (sharers ?? [this.file]).flatMap((file) => {
      const state = this.stateOf(file);
      return state ? [{ file, step: rehearse(command, state) }] : [];
    });
    const blocked = steps.find(({ step }) => sharersOf(step) !== sharers);
    if (blocked) this.hooks.blocked(blocked.file, command === undo);
    else for (const { file, step } of steps) if (step) this.take(file, step);
    return true;
  }

  annotate(marks: string, shaded: string): void {
    if (this.backlog.isEmpty) this.mark(marks, shaded);
    else this.backlog.add(() => this.mark(marks, shaded));
  }

  private mark(marks: string, shaded: string): void {
    const diagnostics = (JSON.parse(marks) as Mark[]).map(({ fixes, version, ...mark }, problem): Diagnostic => {
      return {
        ...mark,
        actions: fixes.map((name, fix) => ({ name, apply: () => this.hooks.fix(version, problem, fix) })),
      };
    });
    this.view.dispatch(setDiagnostics(this.view.state, diagnostics), {
      effects: setShaded.of(JSON.parse(shaded) as [number, number][]),
    });
  }

  select(from: number, to: number): void {
    this.backlog.finish();
    this.view.dispatch({
      selection: { anchor: from, head: to },
      effects: EditorView.scrollIntoView(from, { y: 'center' }),
    });
    this.view.focus();
  }

  scrollTo(offset: number): void {
    this.backlog.finish();
    if (this.canScroll()) this.view.dispatch({ effects: EditorView.scrollIntoView(offset, { yMargin: 80 }) });
  }

  /** On a narrow screen the source is further down the page, and scrolling to it would take the form away. */
  private canScroll(): boolean {
    return matchMedia('(min-width: 900px)').matches;
  }

  private reportHistory(): void {
    this.hooks.historyChanged(undoDepth(this.view.state) > 0, redoDepth(this.view.state) > 0);
  }

  private report(file: number, step: Transaction): void {
    // Of joined steps, the earliest comes last.
    const layout = step.effects.findLast((effect) => effect.is(restoreLayout))?.value as string | undefined;
    if (!step.docChanged && layout === undefined) return;
    const edits: Edit[] = [];
    step.changes.iterChanges((from, to, _start, _end, inserted: Text) => edits.push([from, to, inserted.toString()]));
    this.layouts.set(
      file,
      step.annotation(fromApp) ? (layout ?? '') : this.hooks.edited(file, JSON.stringify(edits), layout),
    );
    this.reportHistory();
  }

  private complete({ pos, explicit, state }: CompletionContext): CompletionResult | null {
    if (!explicit && !/(\w|: )$/.test(state.sliceDoc(Math.max(0, pos - 2), pos))) return null;
    const found = JSON.parse(this.hooks.complete(pos)) as CompletionResult;
    return { ...found, validFor: /^[\w.-]*$/ };
  }

  private explain(offset: number): Tooltip | null {
    const found = JSON.parse(this.hooks.explain(offset)) as [number, number, string] | null;
    if (!found || !this.backlog.isEmpty) return null;
    const dom = Object.assign(document.createElement('div'), { className: 'cm-explanation', textContent: found[2] });
    return { pos: found[0], end: found[1], above: true, create: () => ({ dom }) };
  }

  private onPaste(event: ClipboardEvent): boolean {
    const { selection, doc } = this.view.state;
    const text = event.clipboardData?.getData('text/plain');
    if (!text || selection.main.from > 0 || selection.main.to < doc.length) return false;
    this.hooks.pastedOverAll(text);
    return true;
  }

  private extensions(file: number, isMarkdown: boolean): Extension {
    const [back, forth] = [() => this.travel(undo), () => this.travel(redo)];
    return [
      lineNumbers(),
      // The browser's own Undo and Redo. This must come before the history's handler.
      EditorView.domEventHandlers({
        beforeinput: ({ inputType }) => (inputType === 'historyUndo' ? back() : inputType === 'historyRedo' && forth()),
      }),
      history({ minDepth: 200 }),
      invertedEffects.of((step) =>
        step.docChanged || step.effects.some((effect) => effect.is(restoreLayout))
          ? [restoreLayout.of(this.layouts.get(file) ?? ''), ...step.effects.filter((effect) => effect.is(sharedWith))]
          : [],
      ),
      keymap.of([{ key: 'Tab', run: acceptCompletion }, ...defaultKeymap, ...lintKeymap]),
      keymap.of([
        { key: 'Mod-z', run: back },
        { key: 'Mod-y', run: forth },
        { key: 'Mod-Shift-z', run: forth },
      ]),
      autocompletion({ override: [(context) => this.complete(context)], icons: false }),
      hoverTooltip((_view, offset) => this.explain(offset), { hideOnChange: true }),
      EditorState.changeFilter.of((step) => !step.docChanged || this.hooks.admits(step.newDoc.length)),
      EditorView.updateListener.of(({ transactions }) => transactions.forEach((step) => this.report(file, step))),
      // A dropped file is opened by the page, not inserted here.
      EditorView.domEventHandlers({
        paste: (event) => this.onPaste(event),
        drop: (event) => Boolean(event.dataTransfer?.files.length),
      }),
      EditorView.contentAttributes.of({ 'aria-label': 'Source', tabindex: '0' }),
      typing,
      appearance(isMarkdown, (from, to) => JSON.parse(this.hooks.tokens(from, to)) as ReturnType<Tokens>),
    ];
  }
}
