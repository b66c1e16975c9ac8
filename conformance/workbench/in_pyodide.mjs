// Runs a module of the checkout under Pyodide: node in_pyodide.mjs CHECKOUT LIBRARIES MODULE

import { createRequire } from "node:module";
import { join } from "node:path";

const [checkout, libraries, module] = process.argv.slice(2);
const { loadPyodide } = createRequire(join(checkout, "rulekit", "web", "package.json"))("pyodide");
const pyodide = await loadPyodide();
pyodide.mountNodeFS("/checkout", checkout);
pyodide.mountNodeFS("/libraries", libraries);
pyodide.runPython("import sys; sys.path += ['/checkout', '/libraries']; sys.dont_write_bytecode = True");
try {
  console.log(await pyodide.runPythonAsync(`import json, ${module}\njson.dumps(await ${module}.visit())`));
} catch (error) {
  console.error(error.message);
  process.exitCode = 1;
}
