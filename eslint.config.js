import js from '@eslint/js';
import globals from 'globals';
// It needs the API of TypeScript 6, which is therefore installed beside the `tsc` of TypeScript 7.
import typescript from 'typescript-eslint';

export default [
  { ignores: ['target', '**/dist', 'bench/fixtures', 'bench/.venv', 'test-results'] },
  js.configs.recommended,
  ...typescript.configs.recommended,
  { languageOptions: { globals: { ...globals.browser, ...globals.node } } },
  { files: ['bench/**'], languageOptions: { globals: { probe: 'readonly', editor: 'readonly' } } },
  {
    files: ['web/**', 'editors/**', 'scripts/**'],
    rules: { '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }] },
  },
];
