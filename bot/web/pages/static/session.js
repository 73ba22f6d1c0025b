// The session is in local storage, which only this origin can read, and travels in a header.
// A cookie would also go to every other port of the host, such as an agent's dev server.

const NAME = "Wakeline-Session";
export const session = localStorage.getItem(NAME); // Read once: a page acts as whom it was shown to.

export const keep = (secret) => localStorage.setItem(NAME, secret);

export const call = (url, options) =>
  fetch(url, { headers: session ? { [NAME]: session } : {}, signal: AbortSignal.timeout(60_000), ...options });

// The reply and its page, or neither if Wakeline does not answer.
export async function load(url, options) {
  try {
    const reply = await call(url, options);
    return [reply, new DOMParser().parseFromString(await reply.text(), "text/html")];
  } catch {
    return [];
  }
}

export async function signOut() {
  localStorage.removeItem(NAME);
  await load("/signout", { method: "POST" });
  location.assign("/");
}
