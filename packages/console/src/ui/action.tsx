import { useMutation } from '@tanstack/react-query';
import { type ReactNode, useId, useLayoutEffect, useRef, useState } from 'react';
import { CallError } from '../api/call.ts';
import { queryClient } from '../api/queries.ts';
import { sentence } from '../text/format.ts';
import { announce } from './announcements.tsx';
import { Notice } from './notice.tsx';
import { Name } from './text.tsx';

/** A button that opens a dialog. The dialog starts afresh each time. */
export function Action({
  label,
  children,
}: {
  label: string;
  children: (close: () => void) => ReactNode;
}): ReactNode {
  const [isOpen, setIsOpen] = useState(false);
  return (
    <>
      <button onClick={() => setIsOpen(true)}>{label}</button>
      {isOpen && children(() => setIsOpen(false))}
    </>
  );
}

interface ConfirmationProps {
  readonly title: ReactNode;
  readonly verb: string;
  /** It gives messages up, or has them delivered again. */
  readonly isDangerous?: true;
  /** Resolves to what to announce. */
  readonly act: () => Promise<string>;
  readonly onClose: () => void;
  readonly children: ReactNode;
}

/** Nothing changes until its button is pressed. A refusal is shown in it, with all that was typed kept. */
export function Confirmation({
  title,
  verb,
  isDangerous,
  act,
  onClose,
  children,
}: ConfirmationProps): ReactNode {
  const id = useId();
  const dialog = useRef<HTMLDialogElement>(null);
  const cancel = useRef<HTMLButtonElement>(null);
  // `isPending` comes a render too late for a double click.
  const isActing = useRef(false);
  const { mutate, isPending, error } = useMutation({
    mutationFn: act,
    onSuccess(outcome) {
      // Closing it this way gives the focus back to its button.
      dialog.current?.close();
      announce(outcome);
    },
    onError(failure) {
      isActing.current = false;
      if (!dialog.current?.open) announce(`${verb} failed. ${problemOf(failure)}`);
    },
    onSettled: () => void queryClient.invalidateQueries(),
  });
  useLayoutEffect(() => {
    dialog.current?.showModal();
    // A second Enter must not confirm it.
    if (isDangerous) cancel.current?.focus();
  }, [isDangerous]);

  return (
    <dialog
      ref={dialog}
      aria-labelledby={id}
      onClose={onClose}
      onCancel={(event) => {
        if (isActing.current) event.preventDefault();
      }}
    >
      <form
        className="form"
        onKeyDown={(event) => {
          if (event.key === 'Enter' && event.repeat) event.preventDefault();
        }}
        onSubmit={(event) => {
          event.preventDefault();
          if (!isActing.current) mutate();
          isActing.current = true;
        }}
      >
        <h2 id={id}>{title}</h2>
        {children}
        {error && (
          <Notice tone="bad">
            <Name>{problemOf(error)}</Name>
          </Notice>
        )}
        <div className="buttons">
          <button ref={cancel} type="button" disabled={isPending} onClick={() => dialog.current?.close()}>
            Cancel
          </button>
          <button className={isDangerous ? 'danger' : 'primary'} aria-disabled={isPending}>
            {isPending ? 'Working…' : verb}
          </button>
        </div>
      </form>
    </dialog>
  );
}

function problemOf(error: Error): string {
  const isOutcomeUnknown =
    error instanceof CallError && ['Timeout', 'Unavailable', 'Fenced', 'NotOwner'].includes(error.code);
  return (
    sentence(error.message) +
    (isOutcomeUnknown ? ' It may have been done all the same, so look before you repeat it.' : '')
  );
}
