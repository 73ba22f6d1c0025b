// A link's secret is in the fragment. It takes a press to use it, as some previews run scripts.
function takeLink() {
  const secret = location.hash.slice(1);
  if (!secret.startsWith("link.")) return;
  history.replaceState(null, "", location.pathname);
  const form = document.getElementById("by-link");
  form.elements.token.value = secret;
  form.hidden = false;
  for (const way of document.querySelectorAll(".way")) way.hidden = true;
  form.querySelector("button").focus();
}
takeLink();
addEventListener("hashchange", takeLink);
