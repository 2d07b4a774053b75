import type { Argument, Command, Option } from 'commander';
import { adminProgram, LONG_FORMS } from '../admin/program.ts';

/** What the words before the cursor have said. */
export interface Place {
  /** The command that they name. */
  readonly command: Command;
  /** Its flags, and those of the commands above it. */
  readonly options: readonly Option[];
  /** The values of flags, as typed, by their attribute names. */
  readonly values: Readonly<Record<string, string>>;
  readonly operands: readonly string[];
  /** The flag whose value comes next. */
  readonly awaited: Option | undefined;
  /** False after `--`. */
  readonly takesFlags: boolean;
}

/** Unlike the parser, it runs nothing and refuses nothing, since the line is unfinished. */
export function placeAfter(program: Command, words: readonly string[]): Place {
  let command = program;
  let options: readonly Option[] = [];
  let awaited: Option | undefined;
  let takesFlags = true;
  const values: Record<string, string> = {};
  const operands: string[] = [];
  for (const word of words) {
    if (awaited && (awaited.required || !word.startsWith('-'))) {
      values[awaited.attributeName()] = word;
      awaited = undefined;
    } else if (takesFlags && word.startsWith('-') && word !== '-') {
      takesFlags = word !== '--';
      const { option, value } = flagIn(word, options);
      if (option && value !== undefined) values[option.attributeName()] = value;
      awaited = value === undefined && (option?.required || option?.optional) ? option : undefined;
    } else {
      const verb = command.commands.find((each) => [each.name(), ...each.aliases()].includes(word));
      if (verb) {
        // `admin` declares its verbs only once it is chosen.
        command = command === program && word === 'admin' ? adminProgram() : verb;
        options = [...command.options, ...options];
      } else if (word !== 'help' || command.commands.length === 0) operands.push(word);
    }
  }
  return { command, options, values, operands, awaited, takesFlags };
}

/** Of `--flag`, `--flag=value`, `-f` or `-fvalue`. */
export function flagIn(
  word: string,
  options: readonly Option[],
): { option?: Option | undefined; value?: string | undefined } {
  const named = (flag: string | undefined): Option | undefined =>
    flag === undefined ? undefined : options.find(({ short, long }) => flag === short || flag === long);
  const whole = named(LONG_FORMS.get(word)) ?? named(word);
  if (whole) return { option: whole };
  const [, flag, value] = /^(--[^=]+)=(.*)$/s.exec(word) ?? /^(-[^-])(.+)$/s.exec(word) ?? [];
  return { option: named(flag), value };
}

export function nextArgument({ command, operands }: Place): Argument | undefined {
  const last = command.registeredArguments.at(-1);
  return command.registeredArguments[operands.length] ?? (last?.variadic ? last : undefined);
}
