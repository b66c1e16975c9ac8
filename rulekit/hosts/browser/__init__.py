"""What runs in a browser's Python, for a published site. `web/site/` has the JavaScript round it."""
