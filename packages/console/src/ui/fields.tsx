import { type ComponentProps, type ReactNode, useId } from 'react';

interface Labelled {
  readonly label: string;
  readonly hint?: string | undefined;
}

interface Valued {
  readonly onValue: (value: string) => void;
}

interface Options<Value extends string> {
  /** Labels by value. */
  readonly options: Readonly<Partial<Record<Value, string>>>;
  readonly value: Value;
  readonly onChange: (value: Value) => void;
}

export function Field({
  label,
  hint,
  onValue,
  ...input
}: Labelled & Valued & ComponentProps<'input'>): ReactNode {
  return (
    <Label label={label} hint={hint}>
      {(ids) => (
        <input {...ids} spellCheck={false} {...input} onChange={({ target }) => onValue(target.value)} />
      )}
    </Label>
  );
}

export function TextArea({
  label,
  hint,
  onValue,
  ...area
}: Labelled & Valued & ComponentProps<'textarea'>): ReactNode {
  return (
    <Label label={label} hint={hint}>
      {(ids) => (
        <textarea {...ids} spellCheck={false} {...area} onChange={({ target }) => onValue(target.value)} />
      )}
    </Label>
  );
}

export function Select<Value extends string>({
  label,
  options,
  value,
  onChange,
}: Labelled & Options<Value>): ReactNode {
  return (
    <Label label={label}>
      {(ids) => (
        <select {...ids} value={value} onChange={({ target }) => onChange(target.value as Value)}>
          {entriesOf(options).map(([each, text]) => (
            <option key={each} value={each}>
              {text}
            </option>
          ))}
        </select>
      )}
    </Label>
  );
}

export function Choice<Value extends string>({
  legend,
  options,
  value,
  onChange,
}: { legend: string } & Options<Value>): ReactNode {
  const group = useId();
  return (
    <fieldset>
      <legend>{legend}</legend>
      {entriesOf(options).map(([each, text]) => (
        <label key={each} className="option">
          <input type="radio" name={group} checked={each === value} onChange={() => onChange(each)} />
          {text}
        </label>
      ))}
    </fieldset>
  );
}

export function Checkbox({
  label,
  checked,
  onChange,
}: {
  label: string;
  checked: boolean;
  onChange: (checked: boolean) => void;
}): ReactNode {
  return (
    <label className="option">
      <input type="checkbox" checked={checked} onChange={({ target }) => onChange(target.checked)} />
      {label}
    </label>
  );
}

function Label({
  label,
  hint,
  children,
}: Labelled & {
  children: (ids: { id: string; 'aria-describedby': string | undefined }) => ReactNode;
}): ReactNode {
  const id = useId();
  const hintId = hint === undefined ? undefined : `${id}-hint`;
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      {children({ id, 'aria-describedby': hintId })}
      {hintId && <small id={hintId}>{hint}</small>}
    </div>
  );
}

function entriesOf<Value extends string>(options: Options<Value>['options']): [Value, string][] {
  return Object.entries(options) as [Value, string][];
}
