// Trunk's post-build hook: writes what the page fetches only when it is asked for: the manual, the sample project
// and the catalogue's tool lists.
import { Marked } from 'marked';
import { copyFileSync, mkdirSync, readFileSync, readdirSync, statSync, writeFileSync } from 'node:fs';

const SAMPLE = 'examples/acme';
const folder = `${process.env.TRUNK_STAGING_DIR}/extras`;
const style = ['base', 'manual'].map((name) => readFileSync(`style/${name}.css`, 'utf8')).join('');

const markdown = new Marked({
  renderer: {
    heading({ tokens, depth, text }) {
      // As GitHub names a heading, since the links between pages are written for it.
      const id = text.toLowerCase().replace(/[^\w -]/g, '');
      return `<h${depth} id="${id.replaceAll(' ', '-')}">${this.parser.parseInline(tokens)}</h${depth}>\n`;
    },
    link({ href, tokens }) {
      const label = this.parser.parseInline(tokens);
      if (href.startsWith('../')) return label;
      return `<a href="${href.replace(/^([\w-]+)\.md/, '$1.html')}">${label}</a>`;
    },
  },
});

function page(text: string): string {
  const body = markdown.parse(text, { async: false }).replaceAll('<details>', '<details open>');
  return `<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; img-src data:">
<title>${/^# (.*)/m.exec(text)?.[1] ?? 'Manual'} · mcpform</title><link rel="icon" href="data:,"><style>${style}</style>
<main>${body}</main></html>`;
}

mkdirSync(folder, { recursive: true });
for (const name of readdirSync('docs').filter((name) => name.endsWith('.md')))
  writeFileSync(`${folder}/${name.replace(/md$/, 'html')}`, page(readFileSync(`docs/${name}`, 'utf8')));

const paths = readdirSync(SAMPLE, { recursive: true, encoding: 'utf8' }).filter((path) =>
  statSync(`${SAMPLE}/${path}`).isFile(),
);
const files = paths.sort().map((path) => [path.replaceAll('\\', '/'), readFileSync(`${SAMPLE}/${path}`, 'utf8')]);
writeFileSync(`${folder}/sample-project.json`, JSON.stringify(files));

for (const name of ['known-tools.tsv', 'known-tools-sources.tsv'])
  copyFileSync(`crates/core/data/${name}`, `${folder}/${name}`);
