// A file that is dropped anywhere on Try it is sent at once.
const form = document.querySelector("[data-drop]");

if (form) {
  const busy = form.querySelector("[data-busy]");
  const hasFile = (event) => event.dataTransfer.types.includes("Files");
  document.addEventListener("dragover", (event) => {
    if (!hasFile(event)) return;
    event.preventDefault();
    form.classList.add("over");
  });
  document.addEventListener("dragleave", () => form.classList.remove("over"));
  document.addEventListener("drop", (event) => {
    if (!hasFile(event)) return;
    event.preventDefault();
    form.elements.file.files = event.dataTransfer.files;
    form.requestSubmit();
  });
  form.addEventListener("submit", () => (busy.hidden = false));
  window.addEventListener("pageshow", () => (busy.hidden = true));
}
