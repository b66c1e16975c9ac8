"""What an editor asks about a rule file, for the workbench's page and for `rulekit lsp`."""
