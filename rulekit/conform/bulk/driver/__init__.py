"""The search inside a WebAssembly module. This Python is read by `backends/wasm/driver.py`, and never run."""
