// Saves a notebook after each change, and takes in what another tab has saved meanwhile.
//
// JupyterLab's own save asks which of two versions to throw away, in a dialog that a space answers.
// This one never asks, since it keeps both.

const SAVE_DELAY = 500; // Milliseconds.
// Unless the format is named, an uploaded notebook comes back in base64.
const AS_NOTEBOOK = { content: true, type: "notebook", format: "json" };

// Each cell by its id. Those of an old format have none, and go by their place.
const byId = (notebook) => new Map(notebook.cells.map((cell, at) => [cell.id ?? at, cell]));
const text = (cell) => cell && [cell.source].flat().join("");

// Make in `model` the changes that led from `base` to `stored`. Where both have changed one cell,
// the stored one goes below the other. Returns whether that happened.
function merge(model, base, stored) {
  const [before, mine, theirs] = [base, model.toJSON(), stored].map(byId);
  const [shared, order] = [model.sharedModel, [...mine.keys()]];
  let [next, clashed] = [0, false];
  const insert = (cell, id) => {
    shared.insertCell(next, { ...cell, id: typeof id === "string" ? id : undefined });
    order.splice(next++, 0, id);
  };
  for (const [id, cell] of theirs) {
    const [was, here, there] = [before.get(id), mine.get(id), cell].map(text);
    if (mine.has(id)) next = order.indexOf(id) + 1;
    if (there === was || there === here) continue;
    if (!mine.has(id)) insert(cell, id);
    else if (here === was && mine.get(id).cell_type === cell.cell_type) {
      // In place, since the reader's cursor may be in it.
      shared.getCell(next - 1).setSource(there);
      shared.getCell(next - 1).setOutputs?.(cell.outputs);
    } else {
      insert(cell, null);
      clashed = true;
    }
  }
  for (const [id, cell] of mine) {
    if (theirs.has(id) || text(cell) !== text(before.get(id))) continue;
    shared.deleteCell(order.indexOf(id));
    order.splice(order.indexOf(id), 1);
  }
  const stamp = stored.metadata.affine_lessons;
  if (stamp && stamp.edition !== base.metadata.affine_lessons?.edition) {
    model.setMetadata("affine_lessons", stamp);
  }
  return clashed;
}

// `tell` is given what the reader should know: of a clash, or that saving failed.
function keepSaved({ context, model }, files, tell) {
  let base = model.toJSON(); // As the file was when this tab last read or wrote it.
  let baseTime = context.contentsModel.last_modified;
  let [queue, isDue, isWriting] = [Promise.resolve(), false, false];

  // One step at a time in this tab, and in all tabs where the browser offers locks.
  function inTurn(step) {
    const locked = () => navigator.locks?.request(context.path, step) ?? step();
    return (queue = queue.catch(() => {}).then(() => context.isDisposed || locked()));
  }

  async function takeIn(isUpload) {
    const file = await files.get(context.path, AS_NOTEBOOK).catch(() => null);
    // An older file is the site's blank one, which shows through if the storage has been cleared.
    if (!file || new Date(file.last_modified) <= new Date(baseTime)) return;
    if (isUpload) model.fromJSON(file.content);
    else if (merge(model, base, file.content)) {
      tell("Another tab changed the same cell. Both versions are kept, one below the other.");
    }
    [base, baseTime] = [file.content, file.last_modified];
  }

  async function write() {
    await takeIn(false);
    const content = model.toJSON();
    isWriting = true;
    try {
      const file = await files.save(context.path, { type: "notebook", format: "json", content });
      [base, baseTime] = [content, file.last_modified];
      model.dirty = isDue;
    } finally {
      isWriting = false;
    }
  }

  async function saveSoon() {
    if (isDue) return;
    isDue = true;
    await Promise.allSettled([queue, new Promise((resolve) => setTimeout(resolve, SAVE_DELAY))]);
    isDue = false;
    context.save().catch((error) => tell(`Not saved, so choose Download. ${error.message}`));
  }

  context.save = () => inTurn(write);
  model.contentChanged.connect(saveSoon);
  files.fileChanged.connect((_, { type, newValue }) => {
    if (type === "save" && newValue.path === context.path && !isWriting) inTurn(() => takeIn(true));
  });
  addEventListener("focus", () => inTurn(() => takeIn(false)));
  if (model.dirty) saveSoon();
}
