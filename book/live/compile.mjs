// Runs `compile.py` in Pyodide: node compile.mjs PYODIDE '[[archive, result, keepSource], ...]'

import { readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";

const [folder, jobs] = process.argv.slice(2);
const { loadPyodide } = await import(pathToFileURL(join(folder, "pyodide.mjs")));
const pyodide = await loadPyodide();
pyodide.runPython(readFileSync(new URL("compile.py", import.meta.url), "utf-8"));

for (const [archive, result, keepSource] of JSON.parse(jobs)) {
  pyodide.FS.writeFile("/tmp/in.zip", readFileSync(archive));
  pyodide.globals.get("compile_archive")("/tmp/in.zip", "/tmp/out.zip", keepSource);
  writeFileSync(`${result}.partial`, pyodide.FS.readFile("/tmp/out.zip"));
  renameSync(`${result}.partial`, result);
}
