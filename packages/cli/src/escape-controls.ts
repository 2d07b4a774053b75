/** Keeps a user's text on its line, and keeps it from driving the terminal. */
export function escapeControls(text: string): string {
  return text.replace(/\p{Cc}/gu, (control) =>
    control < ' ' ? JSON.stringify(control).slice(1, -1) : `\\u00${control.charCodeAt(0).toString(16)}`,
  );
}
