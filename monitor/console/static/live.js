// Fetches the page again, and swaps the parts marked data-live. If that fails, it says so.
const PAUSE_MS = 5000;
const PATIENCE_MS = 10000;

// A form's token differs each time, and is no reason to replace a button that someone is about to press.
const contentOf = (part) => part.innerHTML.replace(/name="token" value="[^"]*"/g, "");
const offline = document.getElementById("offline");
const shown = new Map([...document.querySelectorAll("[data-live]")].map((part) => [part.id, contentOf(part)]));
let timer;
let isBusy = false;

async function fetchPage() {
  const patience = new AbortController();
  const deadline = setTimeout(() => patience.abort(), PATIENCE_MS);
  // A redirect leads to the sign-in, and so is a failure too.
  const options = { headers: { "X-Refresh": "yes" }, redirect: "error", signal: patience.signal };
  try {
    const response = await fetch(document.body.dataset.refresh, options);
    if (!response.ok) throw new Error(`HTTP ${response.status}`);
    return new DOMParser().parseFromString(await response.text(), "text/html");
  } finally {
    clearTimeout(deadline);
  }
}

function swap(part, fresh) {
  const focused = part.contains(document.activeElement) && document.activeElement.closest("[id]").id;
  shown.set(part.id, contentOf(fresh));
  part.replaceChildren(...fresh.childNodes);
  if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
}

async function refresh() {
  if (isBusy) return;
  isBusy = true;
  clearTimeout(timer);
  const isErrorPage = document.querySelector("[data-recover]") !== null;
  try {
    const page = await fetchPage();
    if (isErrorPage) location.reload();
    for (const [id, html] of shown) {
      const fresh = page.getElementById(id);
      if (contentOf(fresh) !== html) swap(document.getElementById(id), fresh);
    }
    offline.hidden = true;
  } catch {
    offline.hidden = isErrorPage;
  }
  isBusy = false;
  timer = setTimeout(refresh, PAUSE_MS);
}

timer = setTimeout(refresh, PAUSE_MS);
// A browser slows the timers of a hidden tab, and stops them while the machine sleeps.
document.addEventListener("visibilitychange", () => document.hidden || refresh());
