"""Works out from a game's logic what its chance and its choices must not tell."""
