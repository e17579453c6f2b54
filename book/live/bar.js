// The bar above the browser edition. It says what is loading and where the answers are kept, and
// it offers a lesson's newer edition, which the reader's saved copy would otherwise hide for good.

(async () => {
  const [state, update, run, download] = ["state", "update", "run", "download"].map((name) =>
    document.getElementById(`affine-${name}`),
  );
  const say = (text, working = false) => {
    if (state.textContent !== text) state.textContent = text;
    state.classList.toggle("working", working);
  };

  if (location.protocol === "file:") {
    return say("This needs a web server. In the site's folder, run: python -m http.server");
  }
  while (!window.jupyterapp) await new Promise((resolve) => setTimeout(resolve, 50));
  const app = window.jupyterapp;
  const files = app.serviceManager.contents;
  await app.restored;

  const SAVE_DELAY = 500; // Milliseconds.
  const watched = new WeakSet();
  const started = new WeakSet(); // The kernels that have got as far as answering.
  const published = new Map(); // The site's own copy of each lesson, by its path.
  let fetching = ""; // What `in_browser.py` is downloading.
  let news = "";

  const notebook = () => app.shell.currentWidget?.content?.model?.cells && app.shell.currentWidget;
  const edition = (metadata) => metadata?.affine_lessons?.edition;

  // JupyterLab's own autosave, made this frequent, overlaps itself on a slow machine, and then
  // reports that the file has changed on disk. So every save waits for the one before it.
  function keepSaved({ context, model }) {
    const save = context.save.bind(context);
    let [queue, due] = [Promise.resolve(), false];
    context.save = () => (queue = queue.catch(() => {}).then(save));
    const saveSoon = async () => {
      if (due) return;
      due = true;
      await Promise.allSettled([queue, new Promise((resolve) => setTimeout(resolve, SAVE_DELAY))]);
      due = false;
      if (!context.isDisposed) context.save().catch(() => {}); // JupyterLab reports a failure.
    };
    model.contentChanged.connect(saveSoon);
    if (model.dirty) saveSoon();
  }

  function refresh() {
    const panel = notebook();
    run.disabled = download.disabled = !panel;
    update.hidden = true;
    if (!panel) return say("Open a lesson from the list of files.");
    if (panel.context.isReady && !watched.has(panel.context)) {
      watched.add(panel.context);
      keepSaved(panel);
      if (innerWidth < 900) app.shell.collapseLeft(); // The list of files would leave it no room.
    }
    const kernel = panel.sessionContext.session?.kernel;
    if (kernel?.status === "idle") started.add(kernel);
    if (!kernel && panel.sessionContext.isReady) return say("Python is not running.");
    if (!started.has(kernel)) return say("Starting Python. You can read meanwhile…", true);
    if (fetching) return say(fetching, true);
    if (kernel.status !== "idle") return say("Running…", true);
    say(news || "Ready. Run all, then go on where you stopped.");
    const newest = edition(published.get(panel.context.path)?.metadata);
    update.hidden = !newest || newest === edition(panel.model.metadata);
    if (!published.has(panel.context.path)) lookUp(panel.context.path);
  }

  async function lookUp(path) {
    published.set(path, null);
    const { content } = await (await fetch("../api/contents/all.json")).json();
    if (content.some((file) => file.path === path)) {
      published.set(path, await (await fetch(`../files/${path}`, { cache: "no-cache" })).json());
    }
  }

  // As `affine-lessons update` does, and by the same function: the old copy is kept whole first.
  async function bringUpToDate({ context, sessionContext, model }) {
    await context.save();
    const old = model.toJSON();
    const given = JSON.stringify([old, published.get(context.path), context.path]);
    const code = `__import__("in_browser").print_updated(${JSON.stringify(given)})`;
    const request = sessionContext.session.kernel.requestExecute({ code, store_history: false });
    let printed = "";
    request.onIOPub = ({ content }) => (printed += content.name === "stdout" ? content.text : "");
    await request.done;
    const updated = JSON.parse(printed);
    const taken = (await files.get("", { content: true })).content.map((file) => file.path);
    let kept = context.path.replace(/ipynb$/, "old.ipynb");
    for (let n = 2; taken.includes(kept); n++) kept = context.path.replace(/ipynb$/, `old${n}.ipynb`);
    await files.save(kept, { type: "notebook", format: "json", content: old });
    model.fromJSON(updated);
    await context.save();
    return `Updated. Your old copy is ${kept}.`;
  }

  update.onclick = async () => {
    update.disabled = true;
    news = await bringUpToDate(notebook()).catch((error) => `Not updated: ${error.message}`);
    update.disabled = false;
  };
  run.onclick = () => {
    news = "";
    app.commands.execute("notebook:run-all-cells");
  };
  download.onclick = () => {
    const { model, context } = notebook();
    const file = new Blob([JSON.stringify(model.toJSON(), null, 1)], { type: "application/json" });
    const link = { href: URL.createObjectURL(file), download: context.path.split("/").pop() };
    Object.assign(document.createElement("a"), link).click();
  };
  new BroadcastChannel("affine-lessons").onmessage = ({ data }) => (fetching = data);
  setInterval(refresh, 200);
})();
