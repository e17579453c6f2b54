// Starts reveal.js on a deck that `_ext/slides.py` has cut, and makes each slide fit the screen.

const SIZE = { width: 1280, height: 720 };
const [LARGEST, SMALLEST] = [1.6, 0.8]; // Times the size in the book. A smaller slide would not read.

// What is too tall at the largest size shrinks, in one column or two, and at last scrolls.
function fit(slide) {
  const body = slide.querySelector(".fitted");
  for (let zoom = LARGEST; zoom >= SMALLEST; zoom -= 0.05) {
    for (const isWide of body.querySelector(".cell") ? [false, true] : [false]) {
      body.style.zoom = zoom;
      body.classList.toggle("two-columns", isWide);
      if (body.scrollHeight <= body.clientHeight + 1 && body.scrollWidth <= body.clientWidth + 1) return;
    }
  }
  body.classList.remove("two-columns");
}

Reveal.on("ready", ({ currentSlide }) => fit(currentSlide));
Reveal.on("slidechanged", ({ currentSlide }) => fit(currentSlide));
Reveal.initialize({
  ...SIZE,
  center: false,
  display: "flex",
  hash: true,
  plugins: [RevealNotes],
  scrollActivationWidth: null,
  slideNumber: "c/t",
  transition: "none",
});
