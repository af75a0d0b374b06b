// The service worker. It keeps one export whole, or none. The export defines `self.site` above.

const { edition, files, languages } = self.site;
const root = self.registration.scope;
const CACHE = `${root} ${edition}`;
const AT_A_TIME = 4;

const urlOf = (name) => root + name.split("/").map(encodeURIComponent).join("/");

/** `languages` has the files that only one needs, its first page first. */
async function keepWhatIsUsed() {
  const unused = new Set();
  for (const [tag, names] of Object.entries(languages)) {
    const isUsed = location.search === `?lang=${tag}` || (await caches.match(urlOf(names[0])));
    if (!isUsed) for (const name of names) unused.add(name);
  }
  await keep(Object.keys(files).filter((name) => !unused.has(name)));
}

/** Each file is checked by its hash, so an upload that is half done is not taken for an export. */
async function keep(names) {
  const cache = await caches.open(CACHE);
  const waiting = names.map((name) => [name, files[name]]);
  async function keepSome() {
    while (waiting.length) {
      const [name, integrity] = waiting.pop();
      if (await cache.match(urlOf(name))) continue;
      const { body, headers } = await fetch(urlOf(name), { integrity, cache: "no-cache" });
      // Made anew, since a page may not come from a response that a host has redirected.
      const type = { "Content-Type": headers.get("Content-Type") ?? "" };
      await cache.put(urlOf(name), new Response(body, { headers: type }));
    }
  }
  await Promise.all(Array.from({ length: AT_A_TIME }, keepSome));
}

async function dropOthers() {
  for (const name of await caches.keys())
    if (name.startsWith(`${root} `) && name !== CACHE) await caches.delete(name);
  // Not awaited: Python may be blocked on a download, which Firefox holds until this has returned.
  self.clients.claim();
}

/** Another window would be left running the old export's Python on the new one's files. */
async function takeOverIfAlone() {
  const windows = await self.clients.matchAll({ includeUncontrolled: true });
  if (windows.filter(({ url }) => url.startsWith(root)).length < 2) await self.skipWaiting();
}

const kept = (name) => caches.match(urlOf(name), { cacheName: CACHE });

async function inAnyLanguage(name) {
  const stem = name.match(/^(.*index)[^/]*\.html$/)?.[1];
  for (const ending of stem ? ["", ...Object.keys(languages).map((tag) => `.${tag}`)] : []) {
    const page = await kept(`${stem}${ending}.html`);
    if (page) return page;
  }
}

/** A folder's page in any language leads on to the right one. */
async function respond(request, name, isFolder) {
  const found = (await kept(name)) ?? (isFolder ? await inAnyLanguage(name) : null);
  return found ?? fetch(request).catch(async () => (await inAnyLanguage(name)) ?? Response.error());
}

addEventListener("install", (event) => event.waitUntil(keepWhatIsUsed()));
addEventListener("activate", (event) => event.waitUntil(dropOthers()));
addEventListener("message", (event) =>
  event.waitUntil(event.data.lang ? keep(languages[event.data.lang]) : takeOverIfAlone()),
);
addEventListener("fetch", (event) => {
  const url = new URL(event.request.url);
  if (!url.href.startsWith(root) || event.request.method !== "GET") return;
  const path = decodeURIComponent(url.pathname.slice(new URL(root).pathname.length));
  const name = path.replace(/(^|\/)$/, "$1index.html");
  if (Object.hasOwn(files, name)) event.respondWith(respond(event.request, name, name !== path));
  else if (Object.hasOwn(files, `${path}/index.html`)) {
    url.pathname += "/";
    event.respondWith(Response.redirect(url));
  }
});
