// Trunk's pre-build hook: bundles the TypeScript and the styles, which Trunk then hashes and copies.
import './packages.js';

const { build } = await import('esbuild');

await build({
  entryPoints: { page: 'web/page.ts', style: 'style/main.css' },
  outdir: 'target/web',
  bundle: true,
  format: 'esm',
  // Chromium then compiles the script while the larger WebAssembly is still on its way.
  banner: { js: '//# allFunctionsCalledOnLoad' },
  minify: process.env.TRUNK_PROFILE === 'release',
  logLevel: 'warning',
});
