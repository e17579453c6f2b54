// Mends to the theme: downloads, search hits, and menus and tables on a small screen.

// From disk, a browser shows a notebook's JSON instead of saving it. So each page has its notebook
// in a script too, which a page on disk may load, and which calls this.
function saveNotebook(name, text) {
  const file = new Blob([text], { type: "application/x-ipynb+json" });
  const link = { href: URL.createObjectURL(file), download: name };
  Object.assign(document.createElement("a"), link).click();
}

function offerDownload(link) {
  link.addEventListener("click", (event) => {
    event.preventDefault();
    document.head.append(Object.assign(document.createElement("script"), { src: `${link.href}.js` }));
  });
}

// Sphinx marks nothing if it finds its search code on a page, and the theme puts it on every page.
function markSearchWords() {
  const article = document.querySelector(".bd-article");
  const query = new URLSearchParams(location.search).get("highlight");
  if (!query || !article) return;
  const text = article.textContent.toLowerCase();
  const words = query.toLowerCase().split(/\s+/).filter((word) => word && !stopwords.includes(word));
  for (const word of words) {
    // The search also finds other forms of a word.
    _highlightText(article, text.includes(word) ? word : new Stemmer().stemWord(word), "highlighted");
  }
  const section = document.getElementById(decodeURIComponent(location.hash.slice(1))) ?? article;
  const marks = [...section.querySelectorAll("span.highlighted")];
  const hasEveryWord = (mark) => {
    const around = (mark.closest("p, li, pre, tr") ?? mark).textContent.toLowerCase();
    return words.every((word) => around.includes(word));
  };
  // A folded hint or solution stays folded.
  const shown = marks.filter((mark) => mark.checkVisibility?.() ?? true);
  const best = shown.find(hasEveryWord) ?? shown[0] ?? marks[0]?.closest("details");
  best?.scrollIntoView({ block: "center", behavior: "instant" });
}

function passOnSearchWords({ target }) {
  const hit = target.closest?.("#search-results a[href]");
  if (!hit) return;
  const address = new URL(hit.href);
  address.searchParams.set("highlight", new URLSearchParams(location.search).get("q"));
  hit.href = address;
}

// An excerpt is cut from the page's text, which holds folded solutions and the replies to questions.
function keepAnswersOutOfExcerpts() {
  if (typeof Search === "undefined") return;
  const textOf = Search.htmlToText;
  Search.htmlToText = (html, anchor) => {
    const page = new DOMParser().parseFromString(html, "text/html");
    page.querySelectorAll("details, .affine-ask").forEach((hidden) => hidden.remove());
    return textOf(page.documentElement.outerHTML, anchor);
  };
}

// On a phone, see `.stacked` in lessons.css. A grid of numbers keeps its shape, and scrolls.
function stackWideTables() {
  const SENTENCE = 16; // Characters.
  for (const table of document.querySelectorAll(".bd-article table.table:has(thead)")) {
    const cells = [...table.querySelectorAll("td")];
    const fits = table.offsetWidth <= table.parentElement.clientWidth + 1;
    if (fits || cells.every((cell) => cell.textContent.length < SENTENCE)) continue;
    for (const cell of cells) {
      cell.dataset.heading = table.tHead.rows[0].cells[cell.cellIndex]?.textContent ?? "";
    }
    table.classList.add("stacked");
  }
}

window.addEventListener("resize", stackWideTables);
document.addEventListener("toggle", stackWideTables, true); // One that was folded had no width.
document.addEventListener("mousedown", passOnSearchWords);
document.addEventListener("click", passOnSearchWords);
window.addEventListener("load", markSearchWords);
document.addEventListener("DOMContentLoaded", () => {
  keepAnswersOutOfExcerpts();
  stackWideTables();
  document.querySelectorAll("a.btn-download-source-button[href$='.ipynb']").forEach(offerDownload);
  // The menu would stay open over the section that was chosen in it.
  const contents = document.getElementById("pst-secondary-sidebar-modal");
  contents?.addEventListener("click", ({ target }) => {
    if (target.closest("a[href^='#']")) contents.close();
  });
  // After a menu closes, its button's tip would cover the buttons beside it.
  for (const button of document.querySelectorAll(".sidebar-toggle")) {
    button.setAttribute("aria-label", button.title || button.dataset.bsOriginalTitle);
    window.bootstrap?.Tooltip.getOrCreateInstance(button).disable();
  }
  if (location.protocol === "file:") {
    for (const note of document.querySelectorAll(".run-live span")) {
      note.textContent = "It needs a web server. In the site's folder, run: python -m http.server";
    }
  }
});
