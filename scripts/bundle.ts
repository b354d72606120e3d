// Trunk's pre-build hook: bundles the TypeScript and the styles into `target/web`.
import type { BuildOptions } from 'esbuild';
import { rmSync } from 'node:fs';
import { basename } from 'node:path';
import './packages.ts';

const { build } = await import('esbuild');

const common: BuildOptions = {
  bundle: true,
  // Chromium then compiles a script as it arrives, and not function by function when it runs.
  banner: { js: '//# allFunctionsCalledOnLoad' },
  minify: process.env.TRUNK_PROFILE === 'release',
  logLevel: 'warning',
};

rmSync('target/web/later', { recursive: true, force: true });
const { metafile } = await build({
  ...common,
  entryPoints: ['web/editor.ts'],
  outdir: 'target/web/later',
  entryNames: '[name]-[hash]',
  format: 'iife',
  globalName: 'mcpformEditor',
  metafile: true,
});

await build({
  ...common,
  entryPoints: { page: 'web/page.ts', style: 'style/main.css' },
  outdir: 'target/web',
  format: 'esm',
  define: { EDITOR_SCRIPT: JSON.stringify(`later/${basename(Object.keys(metafile.outputs)[0] ?? '')}`) },
});
