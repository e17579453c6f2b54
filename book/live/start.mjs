// Starts Pyodide in the kernel's worker, and fails if any part of it cannot be downloaded.
// Left to itself, Pyodide would wait for ever, or go on without that part.

export async function loadPyodide(options) {
  const plainFetch = self.fetch;
  const failure = new Promise((_, fail) => {
    self.fetch = (...request) => {
      const answer = plainFetch(...request);
      const arrives = (it) => (it.ok ? it.clone().arrayBuffer() : fail(new Error(it.url)));
      answer.then(arrives).catch(fail);
      return answer;
    };
  });
  try {
    const pyodide = await import(`${options.indexURL}pyodide.mjs`);
    return await Promise.race([pyodide.loadPyodide(options), failure]);
  } finally {
    self.fetch = plainFetch;
  }
}
