import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import reactHooks from 'eslint-plugin-react-hooks';
import globals from 'globals';
import typescript from 'typescript-eslint';

/** A package may import only those after it. */
const LAYERS = [
  'cli',
  'operator',
  'console',
  'bench',
  'broker',
  'lakehouse',
  'client',
  'topic',
  'ledger',
  'bookie',
  'metadata',
  'protocol',
  'runtime',
];

/** The client is installed without the server. The operator and the console know a cluster only by its admin API. */
const ALLOWED = { client: ['protocol'], console: ['protocol'], operator: ['client', 'protocol', 'runtime'] };

const importRule = LAYERS.map((name, depth) => {
  const allowed = ALLOWED[name] ?? LAYERS.slice(depth + 1);
  // A slash is written \x2f, since a selector's pattern cannot hold one.
  const patterns = [
    {
      regex: `^@geminga\\x2f(?!(${allowed.join('|')})(\\x2f|$))`,
      message: `Of our packages, ${name} may import ${allowed.join(', ') || 'none'}. See docs/architecture.md.`,
    },
    {
      regex: `^(\\.\\.\\x2f)+(packages\\x2f)?(${LAYERS.join('|')})\\x2f(src|test|dist)\\x2f`,
      message: 'Reach another package through its name.',
    },
  ];
  // The first rule does not see `import()`.
  const lazyImports = patterns.map(({ regex, message }) => ({
    selector: `ImportExpression[source.value=/${regex}/]`,
    message,
  }));
  return {
    files: [`packages/${name}/**/*.{ts,tsx}`],
    rules: {
      'no-restricted-imports': ['error', { patterns }],
      'no-restricted-syntax': ['error', ...lazyImports],
    },
  };
});

export default defineConfig(
  { ignores: ['**/dist/', '.tools/', 'data/', 'coverage/'] },
  js.configs.recommended,
  { languageOptions: { globals: globals.node } },
  {
    files: ['**/*.{ts,tsx}'],
    extends: [typescript.configs.strictTypeChecked],
    languageOptions: { parserOptions: { project: './tsconfig.json', tsconfigRootDir: import.meta.dirname } },
    rules: {
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      '@typescript-eslint/no-confusing-void-expression': [
        'error',
        { ignoreArrowShorthand: true, ignoreVoidReturningFunctions: true },
      ],
      '@typescript-eslint/restrict-template-expressions': ['error', { allowNumber: true }],
      '@typescript-eslint/switch-exhaustiveness-check': [
        'error',
        { considerDefaultExhaustiveForUnions: true },
      ],
    },
  },
  importRule,
  {
    files: ['packages/console/src/**/*.{ts,tsx}'],
    languageOptions: {
      globals: globals.browser,
      parserOptions: { project: './packages/console/tsconfig.json' },
    },
    plugins: { 'react-hooks': reactHooks },
    rules: { 'react-hooks/rules-of-hooks': 'error', 'react-hooks/exhaustive-deps': 'error' },
  },
  {
    // The Kubernetes client declares its plain JSON types as classes.
    files: ['packages/operator/**/*.ts'],
    rules: {
      '@typescript-eslint/no-misused-spread': 'off',
      '@typescript-eslint/no-unsafe-class-instance-assignment': 'off',
    },
  },
  {
    // Tests carry no annotations, so `any` is expected there. Promise misuse is still caught.
    files: ['packages/*/test/**/*.ts', 'e2e/**/*.ts'],
    rules: Object.fromEntries(
      [
        'explicit-function-return-type',
        'no-explicit-any',
        'no-non-null-assertion',
        'no-unnecessary-condition',
        'no-unsafe-argument',
        'no-unsafe-assignment',
        'no-unsafe-call',
        'no-unsafe-member-access',
        'no-unsafe-return',
        'restrict-plus-operands',
        'restrict-template-expressions',
        'use-unknown-in-catch-callback-variable',
      ].map((rule) => [`@typescript-eslint/${rule}`, 'off']),
    ),
  },
);
