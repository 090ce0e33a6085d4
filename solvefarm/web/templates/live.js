// Keeps a page up to date for as long as the server marks its <main> as live.
const PAUSE = 1500;
let pressed = false;
addEventListener("pointerdown", () => (pressed = true));
for (const name of ["pointerup", "pointercancel", "contextmenu"]) {
  addEventListener(name, () => setTimeout(() => (pressed = false), 100));
}

// What the reader has opened, scrolled or tabbed to stays as it is.
function replace(old, fresh) {
  const pairs = (selector) => {
    const others = fresh.querySelectorAll(selector);
    return [...old.querySelectorAll(selector)].map((each, index) => [each, others[index] ?? {}]);
  };
  const scrolls = pairs(".scroll").map(([each, other]) => [other, each.scrollLeft]);
  const focused = pairs("a, button, summary").find(([each]) => each === document.activeElement);
  for (const [each, other] of pairs("details")) other.open = each.open;
  old.replaceWith(fresh);
  for (const [other, left] of scrolls) other.scrollLeft = left;
  if (focused && focused[0].href === focused[1].href) focused[1].focus?.({ preventScroll: true });
}

async function refresh() {
  const old = document.querySelector("main[data-live]");
  if (!old) return;
  const started = performance.now();
  if (!document.hidden) {
    const reply = await fetch(location.href).catch(() => null);
    const text = reply?.ok && (await reply.text().catch(() => null));
    document.getElementById("stale").hidden = Boolean(text);
    if (text && !pressed && getSelection().isCollapsed) {
      replace(old, new DOMParser().parseFromString(text, "text/html").querySelector("main"));
    }
  }
  // A page that is slow to make is asked for less often.
  setTimeout(refresh, Math.max(PAUSE, 5 * (performance.now() - started)));
}
setTimeout(refresh, PAUSE / 3);

addEventListener("submit", (event) => {
  const question = event.target.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});
