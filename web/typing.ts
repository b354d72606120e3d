// What the keys do in YAML: where a new line starts, and what comments one out.
import { indentService } from '@codemirror/language';
import { EditorState, type Extension } from '@codemirror/state';

const ENTRY = /^(?<lead> *(?:- +)*)[\w"'-]+:(?: +(?<header>[|>])[-+\d]* *$| |$)/;

/** Under the key before it, or a step further in a block of text. Any other line passes its indentation on. */
const indentation = indentService.of((context, offset) => {
  const { lead, header } = ENTRY.exec(context.lineAt(offset, -1).text)?.groups ?? {};
  return lead === undefined ? null : lead.length + (header ? context.unit : 0);
});

export const typing: Extension = [indentation, EditorState.languageData.of(() => [{ commentTokens: { line: '#' } }])];
