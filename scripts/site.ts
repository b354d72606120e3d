// Builds the site that ships, in `dist`. It is what `trunk build --release` makes, with the WebAssembly cut in two, a
// step that Trunk has no hook for.
import { execFileSync } from 'node:child_process';
import { hash } from 'node:crypto';
import { cpSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';

const [SITE, WORK] = ['dist', 'target/split'];
const template = readFileSync('index.html', 'utf8');

function run(line: string): void {
  const [program = '', ...args] = line.split(' ');
  execFileSync(program, args, { stdio: 'inherit' });
}

/** Puts a file into the site under a name that changes with its content, and returns that name. */
function publish(name: string, content: Uint8Array): string {
  const hashed = name.replace('.', `-${hash('sha256', content).slice(0, 16)}.`);
  writeFileSync(`${SITE}/${hashed}`, content);
  return hashed;
}

function optimized(path: string): Uint8Array {
  const flags = /data-wasm-opt-params="(.*?)"/.exec(template)?.[1];
  run(`wasm-opt -Oz ${flags} ${path} -o ${path}.small`);
  return readFileSync(`${path}.small`);
}

Object.assign(process.env, { TRUNK_PROFILE: 'release', TRUNK_STAGING_DIR: SITE });
await import('./bundle.ts');
const { build } = await import('esbuild');

const target = 'wasm32-unknown-unknown';
run(`cargo rustc --locked --profile site --target ${target} --features split -- -Clink-args=--emit-relocs`);
rmSync(WORK, { recursive: true, force: true });
run(`wasm-split-cli target/${target}/site/mcpform-web.wasm ${WORK} --out-name app`);
run(`wasm-bindgen --target web --keep-lld-exports --no-demangle --no-typescript --out-dir ${WORK} ${WORK}/app.wasm`);

rmSync(SITE, { recursive: true, force: true });
mkdirSync(SITE);
cpSync('target/web/later', `${SITE}/later`, { recursive: true });
const first = publish('app.wasm', optimized(`${WORK}/app_bg.wasm`));
const second = publish('later/app.wasm', optimized(`${WORK}/split_later.wasm`));
const style = publish('style.css', readFileSync('target/web/style.css'));

const loader = `${WORK}/__wasm_split.js`;
writeFileSync(loader, readFileSync(loader, 'utf8').replace('./split_later.wasm', `./${second}`));
const contents = `import '../web/page.js'; import init from './app.js'; await init({ module_or_path: './${first}' });`;
const { outputFiles } = await build({
  stdin: { contents, resolveDir: WORK },
  bundle: true,
  format: 'esm',
  minify: true,
  write: false,
});
const script = publish('page.js', outputFiles[0]?.contents ?? new Uint8Array());

const assets = `<link rel="preload" href="./${first}" as="fetch" type="application/wasm" crossorigin>
<link rel="stylesheet" href="./${style}"><script type="module" src="./${script}"></script></head>`;
const plain = template.replace(/\s*<(link|script)\s+data-trunk[^>]*>(<\/script>)?/g, '');
writeFileSync(`${SITE}/index.html`, plain.replace('</head>', assets));
await import('./policy.ts');
await import('./extras.ts');
