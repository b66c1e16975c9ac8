"""Says what each expression, statement, event and law means, in the core."""
