// Trunk's post-build hook: writes the content security policy into the page, so that no host needs a header.
import { hash } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';

const path = `${process.env.TRUNK_STAGING_DIR}/index.html`;
const html = readFileSync(path, 'utf8');

const inline = [...html.matchAll(/<script(?![^>]*\ssrc=)[^>]*>(.*?)<\/script>/gs)].map((match) => match[1] ?? '');
const hashes = inline.map((script) => `'sha256-${hash('sha256', script, 'base64')}'`);
// `trunk serve` fills in its reload script for each request, so that one has no hash.
const isServed = inline.some((script) => script.includes('__TRUNK_ADDRESS__'));

const policy = [
  "default-src 'none'",
  `script-src 'self' 'wasm-unsafe-eval' ${isServed ? "'unsafe-inline'" : hashes.join(' ')}`,
  // CodeMirror adds its styles at run time.
  "style-src 'self' 'unsafe-inline'",
  "connect-src 'self'",
  'img-src data:',
  "base-uri 'none'",
  "form-action 'none'",
].join('; ');

const sealed = html.replace('<title>', `<meta http-equiv="Content-Security-Policy" content="${policy}"><title>`);
if (sealed === html) throw new Error('index.html has no <title> to put the policy before');
writeFileSync(path, sealed);
