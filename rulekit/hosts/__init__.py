"""The ways in: the command line, the terminal, the web server and the language server."""
