// What `affine-lessons update` does, in the same steps, for the notebooks that this browser keeps.
// The answers are carried by the same Python function.

// Pairs of an old copy and its lesson, whose answers are still to be carried.
const UNFINISHED = `affine-unfinished-update ${location.pathname}`;

const editionOf = (notebook) => notebook?.metadata?.affine_lessons?.edition;
const fromSite = async (address) => (await fetch(address, { cache: "no-cache" })).json();

// A notebook that the reader has not saved comes from the site. One that is nowhere is undefined.
async function stored(files, path) {
  const exists = await files.get(path, { content: false }).catch(() => false);
  return exists ? (await files.get(path, AS_NOTEBOOK)).content : undefined;
}

async function survey(files) {
  const { current, former } = await fromSite("notebooks.json");
  const [blanks, mine] = [{}, {}];
  for (const name of current) blanks[name] = await fromSite(`../files/${name}`);
  for (const name of new Set([...current, ...former])) {
    mine[name] = (await stored(files, name)) ?? blanks[name];
  }
  const isOutdated = (name) => !blanks[name] || editionOf(mine[name]) !== editionOf(blanks[name]);
  const outdated = Object.keys(mine).filter((name) => mine[name] && isOutdated(name));
  outdated.sort((a, b) => !editionOf(mine[a]) - !editionOf(mine[b])); // Newest first.
  return { blanks, mine, outdated, unfinished: JSON.parse(localStorage[UNFINISHED] ?? "[]") };
}

async function carryInPython(kernel, old, course) {
  const given = JSON.stringify(JSON.stringify([old, course]));
  const code = `__import__("in_browser").print_carried(${given})`;
  const request = kernel.requestExecute({ code, store_history: false });
  let printed = "";
  request.onIOPub = ({ content }) => (printed += content.name === "stdout" ? content.text : "");
  await request.done;
  if (!printed) throw new Error("one of your lessons cannot be read as a notebook");
  return JSON.parse(printed);
}

// Returns an account for the reader, and the notebook that succeeds each old one.
async function bringUpToDate(files, kernel) {
  const save = (path, content) => files.save(path, { type: "notebook", format: "json", content });
  const { blanks, mine, outdated, unfinished } = await survey(files);
  const kept = [];
  for (const name of outdated) {
    const numbered = (n) => name.replace(/ipynb$/, `old${n > 1 ? n : ""}.ipynb`);
    let n = 1;
    while (await stored(files, numbered(n))) n++;
    await save(numbered(n), mine[name]);
    kept.push([numbered(n), name]);
  }
  for (const pair of unfinished) if (await stored(files, pair[0])) kept.push(pair);
  localStorage[UNFINISHED] = JSON.stringify(kept);

  const [old, start] = [[], {}];
  for (const [copy, name] of kept) old.push([name, await stored(files, copy)]);
  for (const name in blanks) start[name] = outdated.includes(name) ? blanks[name] : mine[name];
  const { course, accounts, successors } = await carryInPython(kernel, old, start);
  for (const [name, notebook] of Object.entries(course)) {
    if (JSON.stringify(notebook) !== JSON.stringify(mine[name])) await save(name, notebook);
  }
  for (const name of outdated) if (!course[name]) await files.delete(name);
  localStorage.removeItem(UNFINISHED);

  const lines = kept.map(([copy, name], at) => [`${name}: your old copy is ${copy}`, ...accounts[at]]);
  return { account: lines.map((each) => each.join("\n  ")).join("\n"), successors };
}
