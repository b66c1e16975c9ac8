"""Tree to Game: variants applied, names resolved, types checked."""
