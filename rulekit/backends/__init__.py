"""The ways to run a core program. None of them knows a statement of the rule language."""
