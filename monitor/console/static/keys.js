// A key only follows the link that has it as data-key. So no single key sends anything: a form does, with Enter.
const PLACE = `place ${location.pathname}`;
const STEPS = { j: 1, k: -1, ArrowDown: 1, ArrowUp: -1 };

const rows = () => [...document.querySelectorAll("[data-row]")];
const focusedRow = () => document.activeElement.closest("[data-row]");

function move(step) {
  const all = rows();
  all[Math.min(Math.max(all.indexOf(focusedRow()) + step, 0), all.length - 1)]?.focus();
}

function targetOf(key) {
  const candidates = [...document.querySelectorAll("[data-key]")].filter((one) => one.dataset.key === key);
  const within = (row) => candidates.find((one) => one.closest("[data-row]") === row);
  return within(focusedRow()) ?? within(null);
}

document.addEventListener("keydown", (event) => {
  // 229 is every key that an input method has taken.
  if (event.isComposing || event.keyCode === 229 || event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.target.matches("input, textarea, select") && event.key !== "Escape") return;
  const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
  const target = targetOf(key === "Enter" && event.target.matches("[data-row]") ? "o" : key);
  if (key in STEPS && (key.length === 1 || focusedRow())) move(STEPS[key]);
  else if (target && !event.repeat) target.matches("input") ? target.focus() : target.click();
  else if (key === "Escape") document.activeElement.blur();
  else return;
  event.preventDefault();
});

// An Enter that is still held down from the page before, or that ends an input method's word, sends no form.
document.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && event.target.matches("input") && (event.repeat || event.keyCode === 229)) event.preventDefault();
});

// After a form, the focus returns to its row, or to the row that has taken its place.
document.addEventListener("click", (event) => {
  if (!event.target.closest("a[data-key]")) return;
  const row = event.target.closest("[data-row]") ?? focusedRow();
  if (row) sessionStorage.setItem(PLACE, JSON.stringify({ id: row.id, index: rows().indexOf(row) }));
});
const place = JSON.parse(sessionStorage.getItem(PLACE));
sessionStorage.removeItem(PLACE);
if (place) (document.getElementById(place.id) ?? rows()[Math.min(place.index, rows().length - 1)])?.focus();

// The browser's own autofocus waits for the first paint, and would lose a quick typist's first letters.
const first = document.querySelector("[autofocus]");
first?.focus();
if (first?.matches("[name^='role.']")) first.select();

for (const help of document.querySelectorAll(".keys, .scripted")) help.hidden = false;
