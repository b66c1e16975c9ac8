"""What a game with people needs, whichever screen it is played on."""
