// Makes the book's widgets respond. Each carries every frame that it can show, so a control only
// picks one. The other half is `_in_book` in src/affine_lessons/views/widgets.py.

async function unpack(base64) {
  const bytes = Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  return new Response(stream).json();
}

// Which of a control's values is chosen, and how many it has.
function positionOf(control) {
  if (control.type === "checkbox") return [Number(control.checked), 2];
  if (control.type === "range") return [Number(control.value), Number(control.max) + 1];
  return [control.selectedIndex, control.length];
}

function showValue(slider) {
  const value = JSON.parse(slider.dataset.values)[slider.value];
  slider.nextElementSibling.textContent = value;
  slider.setAttribute("aria-valuetext", value);
}

async function activate(widget) {
  const frames = await unpack(widget.dataset.frames);
  const panel = widget.querySelector("fieldset");
  const controls = [...panel.querySelectorAll("input, select")];
  panel.addEventListener("input", () => {
    const frame = controls.map(positionOf).reduce((sum, [at, count]) => sum * count + at, 0);
    widget.querySelector(".affine-frame").innerHTML = frames[frame];
    panel.querySelectorAll("input[type=range]").forEach(showValue);
  });
  // The theme turns the page on the arrow keys, which here belong to the controls.
  panel.addEventListener("keydown", (event) => event.stopPropagation());
  panel.disabled = false;
}

document.addEventListener("DOMContentLoaded", () => {
  document.querySelectorAll(".affine-widget").forEach(activate);
});
