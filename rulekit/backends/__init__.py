"""The ways to run a core program. None of them knows a statement of the rule language."""

# What `--engine` may name. The first is the default, and gives way to the second where it cannot run.
ENGINES = ("wasm", "python")
