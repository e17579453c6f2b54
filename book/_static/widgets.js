// Makes the book's widgets respond. Each carries every frame that it can show, so a control only
// picks one. The other half is `_in_book` in src/affine_lessons/views/widgets.py.

async function unpack(base64) {
  const bytes = Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  return new Response(stream).json();
}

const valuesOf = (slider) => JSON.parse(slider.dataset.values);

// Which of a control's values is chosen, and how many it has.
function positionOf(control) {
  if (control.type === "checkbox") return [Number(control.checked), 2];
  if (control.type === "range") return [Number(control.value), valuesOf(control).length];
  return [control.selectedIndex, control.length];
}

function showValue(slider) {
  const value = valuesOf(slider)[slider.value];
  slider.nextElementSibling.textContent = value;
  slider.setAttribute("aria-valuetext", value);
}

async function activate(widget) {
  const [frames, ends] = await unpack(widget.dataset.frames);
  const panel = widget.querySelector("fieldset");
  const controls = [...panel.querySelectorAll("input, select")];
  const chosen = () => controls.map(positionOf).reduce((sum, [at, count]) => sum * count + at, 0);
  // A slider through the steps of an example ends at that example's last step.
  function fitSliders() {
    for (const [place, last] of Object.entries(ends[chosen()])) controls[place].max = last;
    panel.querySelectorAll("input[type=range]").forEach(showValue);
  }
  fitSliders();
  panel.addEventListener("input", () => {
    fitSliders();
    widget.querySelector(".affine-frame").innerHTML = frames[chosen()];
  });
  // The theme turns the page on the arrow keys, which here belong to the controls.
  panel.addEventListener("keydown", (event) => event.stopPropagation());
  panel.disabled = false;
}

document.addEventListener("DOMContentLoaded", () => {
  document.querySelectorAll(".affine-widget").forEach(activate);
});
