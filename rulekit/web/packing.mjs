// Runs hosts/browser/packing.py under Pyodide, for `rulekit publish`: node packing.mjs PYODIDE FOLDER

import { join } from "node:path";
import { pathToFileURL } from "node:url";

const [home, folder] = process.argv.slice(2);
const { loadPyodide } = await import(pathToFileURL(join(home, "pyodide.mjs")).href);
// With a fixed seed, sets have one order, and the same sources give the same bytes.
const pyodide = await loadPyodide({ env: { PYTHONHASHSEED: "0" } });
pyodide.mountNodeFS("/packing", folder);
try {
  pyodide.runPython(`
import os, pathlib, site, zipfile
libraries, packing = site.getsitepackages()[0], pathlib.Path("/packing")
os.environ["XDG_CACHE_HOME"] = libraries + "/caches"
for path in packing.glob("given/*.zip"):
    zipfile.ZipFile(path).extractall(libraries)
from rulekit.hosts.browser.packing import pack
pack(packing / "given", packing / "made")
`);
} catch (error) {
  console.error(error.message);
  process.exitCode = 1;
}
