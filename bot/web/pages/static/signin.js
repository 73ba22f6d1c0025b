// A navigation carries no session, so every address opens as the sign-in page.
// With a session, this fetches the address again and shows that in its place.

import { call, keep, load, session } from "./session.js";

const NO_ANSWER = "Wakeline does not answer. Try again in a moment.";
const isSignInPage = location.pathname === "/signin";

async function open() {
  if (!session || isSignInPage) return offerSignIn();
  const [reply, page] = await load(location.href);
  if (reply?.status === 401) return offerSignIn();
  if (!page?.querySelector("main")) return offerSignIn(NO_ANSWER);
  document.title = page.title;
  document.body.replaceWith(page.body);
  restoreScroll();
  await import("./live.js");
}

// The browser has tried already, while the page was empty.
function restoreScroll() {
  if (history.state) scrollTo(0, history.state.scrollY);
  else document.getElementById(location.hash.slice(1))?.scrollIntoView();
  addEventListener("click", () => history.replaceState({ scrollY }, ""));
}

function offerSignIn(problem = "") {
  document.title = "Sign in · Wakeline";
  document.querySelector("main").hidden = false;
  showWays(problem);
  takeLink();
  addEventListener("hashchange", takeLink);
  addEventListener("submit", signIn);
}

function showWays(problem) {
  document.getElementById("problem").textContent = problem;
  document.getElementById("by-link").hidden = true;
  for (const way of document.querySelectorAll(".way")) way.hidden = false;
}

// A link's secret is in the fragment. It takes a press to use it, as some previews run scripts.
function takeLink() {
  const secret = location.hash.slice(1), form = document.getElementById("by-link");
  if (!secret.startsWith("link.")) return;
  history.replaceState(null, "", location.pathname);
  document.getElementById("problem").textContent = "";
  form.elements.token.value = secret;
  form.hidden = false;
  for (const way of document.querySelectorAll(".way")) way.hidden = true;
  form.querySelector("button").focus();
}

async function signIn(event) {
  event.preventDefault();
  const form = event.target, body = new URLSearchParams(new FormData(form));
  if (form.ariaBusy) return;
  form.ariaBusy = "true";
  const answer = await call("/signin", { method: "POST", body }).then((it) => it.json()).catch(() => ({}));
  if (!answer.session) {
    form.ariaBusy = null;
    return showWays(answer.error ?? NO_ANSWER);
  }
  keep(answer.session);
  isSignInPage ? location.replace("/") : location.reload();
}

open();
