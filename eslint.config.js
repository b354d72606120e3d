import js from '@eslint/js';
import globals from 'globals';
import typescript from 'typescript-eslint';

export default [
  { ignores: ['target', '**/dist', 'bench/fixtures', 'bench/.venv', 'test-results'] },
  js.configs.recommended,
  ...typescript.configs.recommended,
  { languageOptions: { globals: { ...globals.browser, ...globals.node } } },
  { files: ['bench/**'], languageOptions: { globals: { probe: 'readonly', editor: 'readonly' } } },
  {
    files: ['web/**', 'editors/**'],
    rules: { '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }] },
  },
];
