import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import globals from 'globals';
import typescript from 'typescript-eslint';

/** A package may import only those after it. */
const LAYERS = [
  'cli',
  'bench',
  'broker',
  'client',
  'topic',
  'ledger',
  'bookie',
  'metadata',
  'protocol',
  'runtime',
];

const importRule = LAYERS.map((name, depth) => ({
  files: [`packages/${name}/**/*.ts`],
  rules: {
    'no-restricted-imports': [
      'error',
      {
        patterns: [
          {
            regex: `^@geminga/(${LAYERS.slice(0, depth + 1).join('|')})(/|$)`,
            message: `${name} may import only the packages below it in docs/architecture.md.`,
          },
          {
            regex: `^(\\.\\./)+(packages/)?(${LAYERS.join('|')})/(src|test|dist)/`,
            message: 'Reach another package through its name.',
          },
        ],
      },
    ],
  },
}));

export default defineConfig(
  { ignores: ['**/dist/', '**/generated/', '.tools/', 'data/', 'coverage/'] },
  js.configs.recommended,
  { languageOptions: { globals: globals.node } },
  {
    files: ['**/*.ts'],
    extends: [typescript.configs.strictTypeChecked],
    languageOptions: { parserOptions: { project: './tsconfig.json', tsconfigRootDir: import.meta.dirname } },
    rules: {
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      '@typescript-eslint/no-confusing-void-expression': ['error', { ignoreArrowShorthand: true }],
      '@typescript-eslint/restrict-template-expressions': ['error', { allowNumber: true }],
      '@typescript-eslint/switch-exhaustiveness-check': [
        'error',
        { considerDefaultExhaustiveForUnions: true },
      ],
    },
  },
  importRule,
  {
    // Tests carry no annotations, so `any` is expected there. Promise misuse is still caught.
    files: ['packages/*/test/**/*.ts', 'e2e/**/*.ts'],
    rules: Object.fromEntries(
      [
        'explicit-function-return-type',
        'no-non-null-assertion',
        'no-unnecessary-condition',
        'no-unsafe-argument',
        'no-unsafe-assignment',
        'no-unsafe-call',
        'no-unsafe-member-access',
        'no-unsafe-return',
        'restrict-plus-operands',
        'restrict-template-expressions',
      ].map((rule) => [`@typescript-eslint/${rule}`, 'off']),
    ),
  },
);
