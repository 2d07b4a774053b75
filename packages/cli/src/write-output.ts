/** False if the reader of the pipe has gone. */
export function writeOutput(text: string): Promise<boolean> {
  return new Promise((resolve, reject) => {
    process.stdout.write(text, (cause?: NodeJS.ErrnoException | null) => {
      if (!cause || cause.code === 'EPIPE') resolve(!cause);
      else reject(new Error(`cannot write the output: ${cause.message}`, { cause }));
    });
  });
}
