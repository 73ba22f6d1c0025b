// Keeps a page current and sends its forms in place.

import { load, signOut } from "./session.js";

const main = document.querySelector("main");
const [connection, toast] = ["connection", "toast"].map((id) => document.getElementById(id));
const firstHeads = new Map(); // By row: the commit that the person has been shown.
let timer, toastTimer, latest, hurryUntil = 0;

// Updating

const isDraft = (node) => [...node.querySelectorAll("textarea, input[required]")].some((it) => it.value);
const isInUse = (node) => node.matches?.(".need") && node.querySelector(":popover-open, [aria-busy], textarea:focus");
const mustStay = (node) => node.matches?.(".need") && (isInUse(node) || isDraft(node));
const isSame = (a, b) => a.nodeName === b.nodeName && a.id === b.id;

// A row in use stays as it was, stamp and all, so an act is always on what the person saw.
function morph(node, fresh) {
  if (node.isEqualNode(fresh)) return;
  if (!node.attributes) return void (node.nodeValue = fresh.nodeValue);
  if (isInUse(node)) return node.classList.remove("gone");
  for (const name of node.getAttributeNames()) {
    if (!fresh.hasAttribute(name) && name !== "open" && name !== "inert") node.removeAttribute(name);
  }
  for (const { name, value } of fresh.attributes) {
    if (node.getAttribute(name) !== value) node.setAttribute(name, value);
  }
  arrange(node, matched(node, fresh));
}

function matched(node, fresh) {
  const before = [...node.childNodes], left = new Set(before);
  const wanted = [...fresh.childNodes].map((child) => {
    const old = before.find((it) => left.has(it) && isSame(it, child));
    if (left.delete(old)) morph(old, child);
    return old ?? child;
  });
  for (const old of left) {
    if (mustStay(old)) old.classList.add("gone");
    if (mustStay(old) || old.matches?.("[role=alert]")) wanted.splice(before.indexOf(old), 0, old);
    else remove(old);
  }
  return wanted;
}

// Moving a node would take its focus or close its sheet, so the others move around such a one.
function arrange(parent, children) {
  let previous = null;
  for (const child of children) {
    const isPlaced = child.parentNode === parent && child.previousSibling === previous;
    const isPinned = child.contains(document.activeElement) || child.querySelector?.(":popover-open");
    if (!isPlaced && !isPinned) previous ? previous.after(child) : parent.prepend(child);
    previous = child;
  }
}

function remove(node) {
  if (node.contains(document.activeElement)) focusBeside(node);
  node.remove();
}

function focusBeside(row) {
  const rows = [row.nextElementSibling, row.previousElementSibling];
  (rows.find((it) => it?.matches(".row:not([inert])")) ?? main).focus({ preventScroll: true });
}

// An update must not slip a newer commit under someone who went away to read the older one.
function guardHeads() {
  for (const row of main.querySelectorAll("[data-head]")) {
    if (!firstHeads.has(row.id)) firstHeads.set(row.id, row.dataset.head);
    const first = firstHeads.get(row.id), link = row.querySelector("[data-compare]");
    const hasMoved = first !== row.dataset.head;
    row.querySelector(".moved").hidden = !hasMoved;
    row.querySelector("[data-approves]").disabled = hasMoved;
    link.href = `${link.dataset.compare}${first}..${row.dataset.head}`;
    link.onclick = link.onauxclick = () => setTimeout(() => (firstHeads.delete(row.id), guardHeads()));
  }
}

async function refresh() {
  clearTimeout(timer);
  if (document.hidden || !main.dataset.refresh) return;
  const attempt = (latest = load(location.href));
  const [reply, page] = await attempt;
  if (attempt !== latest) return;
  if (reply?.status === 401 && !isDraft(main)) return location.reload();
  const fresh = reply?.status !== 401 && page?.querySelector("main[data-refresh]");
  const trouble = reply?.status === 401 ? "You are signed out. Copy what you wrote, then reload."
    : "Wakeline does not answer, so this may be out of date.";
  if (connection.textContent !== (fresh ? "" : trouble)) connection.textContent = fresh ? "" : trouble;
  if (fresh) {
    morph(main, fresh);
    document.title = page.title;
    guardHeads();
  }
  schedule();
}

function schedule() {
  timer = setTimeout(refresh, Date.now() < hurryUntil ? 500 : 1000 * main.dataset.refresh);
}

// Acting

async function send(form, submitter) {
  const row = form.closest(".need"), body = new URLSearchParams(new FormData(form, submitter));
  row.querySelector("[role=alert]")?.remove();
  form.ariaBusy = "true";
  const [reply, page] = await load("/act", { method: "POST", body });
  form.ariaBusy = null;
  const outcome = page?.getElementById("outcome");
  if (reply?.ok && outcome) taken(row, outcome);
  else refused(form, outcome, reply);
  hurryUntil = Date.now() + 4000;
  refresh();
}

function taken(row, outcome) {
  for (const form of row.querySelectorAll("form")) form.reset();
  row.querySelector(":popover-open")?.hidePopover();
  firstHeads.delete(row.id);
  focusBeside(row);
  row.inert = true; // Until the App has applied it.
  setTimeout(() => (row.inert = false), 4000);
  toast.textContent = outcome.textContent;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => (toast.textContent = ""), 6000);
}

// The text stays. Once told that the item has changed, the person can send it again, but no verdict.
function refused(form, outcome, reply) {
  const alert = Object.assign(document.createElement("p"), { role: "alert", id: "refusal" });
  if (outcome) alert.append(...outcome.childNodes);
  else if (reply?.status === 401) alert.append("Your session has ended. Copy what you wrote, then reload.");
  else alert.append("Wakeline did not answer. It is safe to try again.");
  if (outcome?.dataset.items && isDraft(form) && !form.elements.sha) form.elements.namedItem("items").value = outcome.dataset.items;
  (form.closest(":popover-open") ?? form.closest(".need")).append(alert);
}

main.addEventListener("submit", (event) => {
  if (event.target.getAttribute("action") !== "/act") return;
  event.preventDefault();
  if (!event.target.ariaBusy) send(event.target, event.submitter);
});

main.addEventListener("toggle", ({ target, newState }) => {
  if (target.popover && newState === "closed") target.querySelector("[role=alert]")?.remove();
}, true);

// A tap that dismisses a sheet must not also press what lies under it.
let isDismissing = false;
addEventListener("pointerdown", ({ target }) => {
  isDismissing = main.querySelector(":popover-open")?.contains(target) === false;
}, true);
addEventListener("click", (event) => {
  if (isDismissing && event.detail) event.preventDefault();
  isDismissing = false;
}, true);

// Keys

document.addEventListener("keydown", (event) => {
  const { key, target } = event, isModified = event.ctrlKey || event.metaKey || event.altKey;
  if (target.matches("textarea") && key === "Enter" && isModified) return target.form.requestSubmit();
  const step = { j: 1, k: -1 }[key];
  if (!step || isModified || target.matches("input, textarea, select") || main.querySelector(":popover-open")) return;
  const rows = [...main.querySelectorAll(".row:not([inert])")];
  rows[rows.indexOf(target.closest(".row")) + step]?.focus();
});

document.getElementById("sign-out").addEventListener("click", signOut);
document.addEventListener("visibilitychange", refresh);
guardHeads();
schedule();
