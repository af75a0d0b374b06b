// Runs the talk's own Python under Pyodide, and answers the page's requests one at a time.

import { SavedModels } from "./saved-models.js";

const TREE = "/talk";
const CHANGES_MODELS = /^api\/(models|run\/keep)/;

let host;
let saved;
let queue;

const fail = (error) =>
  postMessage({
    failure: String(error?.message ?? error)
      .trim()
      .split("\n")
      .at(-1),
    words: error?.words,
  });
/** The page has the `words` by that name. */
const failure = (words, file = words) => Object.assign(new Error(file), { words });
const inTurn = (work) => {
  queue = queue.then(work).catch(fail);
};

self.onmessage = ({ data }) => {
  if (data.folder) queue = start(data).catch(fail);
  else inTurn(() => answer(data));
};

async function download(url) {
  const name = url.split("/").at(-1);
  const response = await fetch(url).catch(() => null);
  if (!response?.ok) throw failure("no-file", name);
  return response;
}

/** Python cannot wait for a promise in the middle of an import. A worker may block. */
function downloadBlocking(url) {
  const blocking = new XMLHttpRequest();
  blocking.open("GET", url, false);
  blocking.responseType = "arraybuffer";
  try {
    blocking.send();
  } catch {}
  return blocking.status === 200 ? new Uint8Array(blocking.response) : undefined;
}

async function start({ root, lang, folder }) {
  if (!self.WebAssembly) throw failure("no-wasm");
  // Pyodide only logs a failure here, and then waits for ever. Some hosts also mislabel the file.
  const instantiate = WebAssembly.instantiateStreaming;
  WebAssembly.instantiateStreaming = async (coming, imports) => {
    try {
      const response = await Promise.resolve(coming).catch(() => null);
      if (!response?.ok) throw failure("no-file", "pyodide.asm.wasm");
      const headers = { "Content-Type": "application/wasm" };
      return await instantiate(new Response(response.body, { headers }), imports);
    } catch (error) {
      fail(error);
      throw error;
    }
  };
  let done = 0;
  const step = (result) => {
    postMessage({ progress: { done: ++done, steps: 4 } });
    return result;
  };
  const data = SavedModels.folderFor(root);
  const env = { PYTHONPATH: TREE, PYTHONDONTWRITEBYTECODE: "1", MICROGPT_TALK_DATA: data };
  const [python, archive] = await Promise.all([
    import(`${folder}pyodide.mjs`).then(({ loadPyodide }) => loadPyodide({ env })).then(step),
    download(`${folder}first.gzip`)
      .then(({ body }) =>
        new Response(body.pipeThrough(new DecompressionStream("gzip"))).arrayBuffer(),
      )
      .then(step),
  ]);
  step(python.unpackArchive(archive, "zip", { extractDir: TREE }));
  python.runPython("import importlib; importlib.invalidate_caches()");
  const announce = () => postMessage({ hasModels: saved.hasAny });
  saved = new SavedModels(python.FS, data, () =>
    inTurn(() => saved.isStored && saved.load().then(announce)),
  );
  await saved.load();
  const late = (name) => downloadBlocking(folder + name);
  host = python.pyimport("microgpt_talk.browser.start").start(TREE, late, lang);
  postMessage({ isLive: true, hasModels: saved.hasAny });
}

function exchange({ method, path, body, program }) {
  try {
    const reply = host.exchange(method, path, body, program);
    const [status, type, bytes] = reply.toJs();
    reply.destroy();
    return { status, type, bytes };
  } catch (error) {
    if (error.name !== "PythonError" && !error.type) throw error;
    console.error(error);
    const bytes = new TextEncoder().encode("{}");
    return { status: 500, type: "application/json", bytes };
  }
}

async function change(work) {
  const result = await saved.change(work);
  postMessage({ hasModels: saved.hasAny, isUnstored: saved.hasAny && !saved.isStored });
  return result;
}

async function answer(request) {
  const { method, path } = request;
  const work = () => exchange(request);
  const reply = method !== "GET" && CHANGES_MODELS.test(path) ? await change(work) : work();
  if (method === "POST" && path === "api/run" && reply.status === 200) train();
  postMessage({ reply }, [reply.bytes.buffer]);
}

/** Between turns it goes back to the event loop, so that keys are still answered. */
function train() {
  const { trainer } = host.training;
  const { port1, port2 } = new MessageChannel(); // unlike a timer, it is never throttled
  port1.onmessage = () =>
    inTurn(async () => {
      if (trainer.take_a_turn()) return port2.postMessage(null);
      port1.close();
      await change(() => trainer.finish());
      postMessage({ isTraining: false });
    });
  postMessage({ isTraining: true });
  port2.postMessage(null);
}
