import type { Argument, Option } from 'commander';

const CHOICES = new WeakMap<object, readonly string[]>();

/** Tells completion what a parser takes. Commander's own `choices` would replace the parser and its leniency. */
export function withChoices<Parser extends object>(
  choices: readonly string[] | undefined,
  parser: Parser,
): Parser {
  if (choices) CHOICES.set(parser, choices);
  return parser;
}

export function choicesOf({ argChoices, parseArg }: Option | Argument): readonly string[] {
  return argChoices ?? (parseArg && CHOICES.get(parseArg)) ?? [];
}
