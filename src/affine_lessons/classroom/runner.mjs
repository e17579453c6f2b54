// The student's side of `runner.py`, in Pyodide under Deno: runner.mjs SETTINGS [save]
// Python takes seconds to start here, so its memory is saved once, and each notebook resumes that.

import { stdin } from "node:process";
import { createInterface } from "node:readline";
import { pathToFileURL } from "node:url";

const inWorker = "WorkerGlobalScope" in globalThis;

async function python({ indexURL, snapshot, mounts }, isNew) {
  const pyodide = pathToFileURL(indexURL);
  const { loadPyodide } = await import(`${pyodide}/pyodide.mjs`);
  const { default: create } = await import(`${pyodide}/pyodide.asm.mjs`);
  const resume = () => ({
    _loadSnapshot: Deno.readFileSync(snapshot),
    async createPyodideModule(settings) {
      const module = await create(settings);
      module.growMemory(settings.INITIAL_MEMORY); // Pyodide leaves too little room to resume.
      return module;
    },
  });
  const quiet = { stdin: () => null, stdout() {}, stderr() {} };
  const env = { PYTHONHASHSEED: "0", PYTHONPATH: "/package:/site", PYTHONDONTWRITEBYTECODE: "1" };
  const start = isNew ? { _makeSnapshot: true } : resume();
  const made = await loadPyodide({ indexURL, env: { ...env, FILES: "/files" }, ...quiet, ...start });
  for (const [inside, outside] of Object.entries(mounts)) made.mountNodeFS(inside, outside);
  made.runPython("import importlib; importlib.invalidate_caches()");
  made.runPython("from affine_lessons.classroom.runner import Runner, Student");
  return made;
}

if (inWorker) {
  let answer;
  self.onmessage = async ({ data: [settings, line] }) => {
    answer ??= (await python(settings, false)).runPython("Runner(Student()).answer");
    self.postMessage(answer(line));
  };
} else if (Deno.args[1] === "save") {
  const settings = JSON.parse(Deno.args[0]);
  Deno.writeFileSync(settings.snapshot, (await python(settings, true)).makeMemorySnapshot());
} else {
  // Python runs in a worker, so that this thread can end an endless loop if the grader is gone.
  const worker = new Worker(import.meta.url, { type: "module" });
  worker.onmessage = ({ data }) => console.log("%s", data);
  for await (const line of createInterface({ input: stdin })) {
    worker.postMessage([JSON.parse(Deno.args[0]), line]);
  }
  Deno.exit();
}
