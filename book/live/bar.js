// The bar above the browser edition. It says what is loading and where the answers are kept, and
// it offers the lessons' newer edition, which the reader's saved copies would otherwise hide for good.

(async () => {
  const PATIENCE = 60_000; // Milliseconds.
  const parts = ["state", "update", "retry", "run", "download", "report"];
  const [state, update, retry, run, download, report] = parts.map((name) =>
    document.getElementById(`affine-${name}`),
  );
  const say = (text, working = false) => {
    if (state.textContent !== text) state.textContent = state.title = text;
    state.classList.toggle("working", working);
  };

  if (location.protocol === "file:") {
    return say("This needs a web server. In the site's folder, run: python -m http.server");
  }
  const wanted = new URLSearchParams(location.search).get("path");
  let hasFailed = false; // Python's start. JupyterLite tells of it only by a rejected promise.
  addEventListener("unhandledrejection", () => (hasFailed ||= state.classList.contains("working")));
  retry.onclick = () => location.reload();
  while (!window.jupyterapp) {
    retry.hidden = performance.now() < PATIENCE;
    await new Promise((resolve) => setTimeout(resolve, 50));
  }
  const app = window.jupyterapp;
  const files = app.serviceManager.contents;
  const notebooks = () => [...app.shell.widgets("main")].filter((it) => it.content?.model?.cells);
  const notebook = () => notebooks().find((it) => it === app.shell.currentWidget);

  // Each notebook is kept saved from the moment that it opens, before anything can be typed in it.
  const opened = new WeakMap(); // When, for each notebook's context.
  let [warning, warnedAt] = ["", 0]; // For a while, it outranks all other news.
  async function watch(panel) {
    await panel.context.ready;
    if (opened.has(panel.context)) return;
    opened.set(panel.context, performance.now());
    keepSaved(panel, files, (text) => ([warning, warnedAt] = [text, performance.now()]));
    if (innerWidth < 900) app.shell.collapseLeft(); // The list of files would leave it no room.
  }
  app.docRegistry.addWidgetExtension("Notebook", { createNew: (panel) => void watch(panel) });
  notebooks().forEach(watch);
  navigator.storage?.persist?.(); // Otherwise a browser that is short of space may clear the answers.
  await app.restored;
  if (wanted) app.commands.execute("docmanager:open", { path: wanted });

  const started = new WeakSet(); // The kernels that have got as far as answering.
  const systemIsDark = matchMedia("(prefers-color-scheme: dark)");
  let isOutdated; // Whether any of the reader's lessons is. Undefined until that is looked up.
  let fetching = ""; // What `in_browser.py` is downloading.
  let news = "";

  function refresh() {
    const panel = notebook();
    run.disabled = download.disabled = !panel;
    update.hidden = retry.hidden = true;
    if (!panel) return say("Open a lesson from the list of files, or drop a notebook on it.");
    const address = `?path=${encodeURIComponent(panel.context.path)}`; // What a reload opens.
    if (location.search !== address) history.replaceState(null, "", address);
    const kernel = panel.sessionContext.session?.kernel;
    if (kernel?.status === "idle") started.add(kernel);
    if (warning && performance.now() - warnedAt < PATIENCE) return say(warning);
    if (!started.has(kernel)) return reportStart(panel, kernel);
    hasFailed = false;
    if (fetching) return say(fetching, true);
    if (kernel.status !== "idle") return say("Running…", true);
    say(news || "Ready. Run all, then go on where you stopped.");
    update.hidden = !isOutdated;
    if (isOutdated === undefined) lookForNewerEdition();
  }

  // A download that has stalled reports nothing, so after a while a retry is offered anyway.
  function reportStart({ context, sessionContext }, kernel) {
    retry.hidden = !hasFailed && !(performance.now() - opened.get(context) > PATIENCE);
    if (hasFailed) return say("Python could not be downloaded. Check your connection.");
    if (!kernel && sessionContext.isReady) return say("Python is not running.");
    if (!retry.hidden) return say("Python is slow to download. You can wait, or try again.", true);
    say("Starting Python. You can read meanwhile…", true);
  }

  // As the book is: the reader's choice there, or else the system's. A choice made in JupyterLab's
  // own menu stands until one of those changes.
  function followTheme() {
    const choice = localStorage.mode;
    const isDark = choice === "dark" || (choice !== "light" && systemIsDark.matches);
    const theme = isDark ? "JupyterLab Dark" : "JupyterLab Light";
    if (theme === (localStorage.affineTheme ?? "JupyterLab Light")) return;
    localStorage.affineTheme = theme;
    app.commands.execute("apputils:change-theme", { theme });
  }

  async function lookForNewerEdition() {
    isOutdated = false;
    const { outdated, unfinished } = await survey(files);
    isOutdated = outdated.length + unfinished.length > 0;
  }

  update.onclick = async () => {
    update.disabled = true;
    try {
      await Promise.all(notebooks().map((panel) => panel.context.save()));
      const { kernel } = notebook().sessionContext.session;
      const { account, successors } = await bringUpToDate(files, kernel);
      for (const panel of notebooks()) {
        const path = successors[panel.context.path];
        if (!path || path === panel.context.path) continue;
        panel.dispose(); // Its lesson has gone.
        await app.commands.execute("docmanager:open", { path });
      }
      [news, isOutdated] = ["Updated. Your old copies are in the list of files.", false];
      report.querySelector("pre").textContent = account;
      report.showModal();
    } catch (error) {
      news = `The update is not finished: ${error.message}`;
    }
    update.disabled = false;
  };
  // An upload may be of an earlier edition. Saving a lesson leaves its edition as it was.
  const editions = new Map();
  files.fileChanged.connect((_, { newValue: file }) => {
    const edition = editionOf(file?.content) ?? "unstamped";
    if (editions.get(file?.path) !== edition && !update.disabled) isOutdated = undefined;
    editions.set(file?.path, edition);
  });
  retry.onclick = async () => {
    await Promise.allSettled(notebooks().map((panel) => panel.context.save()));
    location.reload();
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
  systemIsDark.onchange = followTheme;
  followTheme();
})();
