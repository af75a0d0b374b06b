// node precompile.mjs PYODIDE TREE OUT: runs microgpt_talk.browser.precompile under Pyodide.

import { pathToFileURL } from "node:url";

const [runtime, tree, out] = process.argv.slice(2);
const { loadPyodide } = await import(pathToFileURL(`${runtime}/pyodide.mjs`));
const env = { PYTHONPATH: "/talk", PYTHONDONTWRITEBYTECODE: "1", MICROGPT_TALK_DATA: "/data" };
const python = await loadPyodide({ env });
python.mountNodeFS("/talk", tree);
python.mountNodeFS("/out", out);
python.runPython("import importlib; importlib.invalidate_caches()");
try {
  python.pyimport("microgpt_talk.browser.precompile").precompile("/talk", "/out");
} catch (error) {
  console.error(error.message);
  process.exitCode = 1;
}
