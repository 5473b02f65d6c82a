// Redraws the page when it has changed, keeping the focus and whatever is unfolded.
let shown = document.querySelector("main").innerHTML;
setInterval(async () => {
  if (document.hidden || document.activeElement.closest("form, pre") || String(getSelection())) return;
  const reply = await fetch(location.href).catch(() => null);
  document.getElementById("stale").textContent = reply?.ok ? "" : "Not live: the server does not answer.";
  if (!reply?.ok) return;
  const fresh = new DOMParser().parseFromString(await reply.text(), "text/html").querySelector("main");
  if (fresh.innerHTML === shown) return;
  shown = fresh.innerHTML;
  const focused = document.activeElement.id;
  const unfolded = [...document.querySelectorAll("details[open]")].map((details) => details.id);
  document.querySelector("main").replaceWith(fresh);
  for (const id of unfolded) document.getElementById(id)?.setAttribute("open", "");
  document.getElementById(focused)?.focus({ preventScroll: true });
}, 3000);
