// Keeps one release of the site, whole, for use offline. hosts/publishing/site.py writes SITE above this.

/** @type {any} */
const worker = self;
// @ts-expect-error See above.
const { hashes, shell, mark } = SITE;
const TOP = worker.registration.scope;
const CACHE = `rulekit ${TOP}`;
/** @type {Map<string, Promise<Response>>} */
const underWay = new Map();

/** A file that a newer release has too is kept under the same address. @param {string} path */
const addressOf = path => `${TOP}${path}?${encodeURIComponent(hashes[path])}`;

/** Refuses a file of another release, as while a site is half copied. Some hosts add to a page, so that has no hash.
 * @param {string} path */
async function download(path) {
  const isPage = path === "index.html";
  const reply = await fetch(addressOf(path), { cache: "no-store", integrity: isPage ? "" : `sha256-${hashes[path]}` });
  const content = await reply.blob();
  if (!reply.ok || (isPage && !(await content.text()).includes(mark))) throw new Error(`${path} is not of this release`);
  // A new one, as a page cannot be shown from a reply that was redirected.
  const fresh = new Response(content, { headers: { "Content-Type": content.type } });
  await caches.open(CACHE).then(cache => cache.put(addressOf(path), fresh.clone())).catch(() => {});
  return fresh;
}

/** @param {string} path */
const kept = path => caches.match(addressOf(path), { cacheName: CACHE }).catch(() => undefined);

/** @param {string} path */
async function file(path) {
  const found = await kept(path);
  if (found) return found;
  const reply = underWay.get(path) ?? download(path).finally(() => underWay.delete(path));
  underWay.set(path, reply);
  return (await reply).clone();
}

/** @param {string} path */
const keep = path => file(path).then(() => kept(path)).then(Boolean, () => false);

// The first release is there at once, and its page asks for the rest. A later one takes over only when it is complete.
worker.addEventListener("install", event => event.waitUntil((async () => {
  const paths = worker.registration.active ? Object.keys(hashes) : shell;
  if ((await Promise.all(paths.map(keep))).includes(false)) throw new Error("The site could not be kept.");
})()));

worker.addEventListener("activate", event => event.waitUntil((async () => {
  const [cache, ours] = [await caches.open(CACHE), new Set(Object.keys(hashes).map(addressOf))];
  for (const request of await cache.keys()) if (!ours.has(request.url)) await cache.delete(request);
  await worker.clients.claim();
})()));

worker.addEventListener("fetch", event => {
  const [address] = event.request.url.split(/[?#]/);
  const path = address.slice(TOP.length) || "index.html";
  if (!address.startsWith(TOP) || !Object.hasOwn(hashes, path)) return;
  // If the browser has thrown a page away and the host has a newer one, that is better than none.
  event.respondWith(file(path).catch(() => fetch(event.request)));
});

worker.addEventListener("message", event => {
  if (event.data.takeOver) worker.skipWaiting();
  else event.waitUntil(keep(event.data.keep).then(isKept => event.ports[0].postMessage(isKept)));
});
