// How the source looks: its language, its colours as classes, and the lines that belong to the open form.
import { yaml, yamlFrontmatter } from '@codemirror/lang-yaml';
import { HighlightStyle, StreamLanguage, syntaxHighlighting } from '@codemirror/language';
import { StateEffect, StateField, type Extension, type Range } from '@codemirror/state';
import { Decoration, EditorView, type DecorationSet } from '@codemirror/view';
import { tags } from '@lezer/highlight';

export const setShaded = StateEffect.define<[number, number][]>();

const shadedLine = Decoration.line({ class: 'cm-shaded' });

const shaded = StateField.define<DecorationSet>({
  create: () => Decoration.none,
  update(lines, { effects, changes, newDoc }) {
    const ranges = effects.find((effect) => effect.is(setShaded))?.value as [number, number][] | undefined;
    if (!ranges) return lines.map(changes);
    const marked: Range<Decoration>[] = [];
    for (const [from, to] of ranges) {
      for (let line = newDoc.lineAt(from).number; line <= newDoc.lineAt(to).number; line++)
        marked.push(shadedLine.range(newDoc.line(line).from));
    }
    return Decoration.set(marked, true);
  },
  provide: (field) => EditorView.decorations.from(field),
});

const colours = HighlightStyle.define([
  { tag: tags.propertyName, class: 'cm-key' },
  { tag: [tags.comment, tags.meta], class: 'cm-remark' },
]);

const prose = StreamLanguage.define({ token: (stream) => (stream.skipToEnd(), null) });

export function appearance(isMarkdown: boolean): Extension {
  // Wrapped YAML would look wrongly indented.
  return [
    isMarkdown ? [yamlFrontmatter({ content: prose }), EditorView.lineWrapping] : yaml(),
    syntaxHighlighting(colours),
    shaded,
  ];
}
