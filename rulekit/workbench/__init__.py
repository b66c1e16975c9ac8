"""The back end of the page in `web/`, where a game is edited, checked, read and played."""
