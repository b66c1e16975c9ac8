"""The built-in bot that plays any game, by Monte Carlo tree search over what its player knows.

The true game reaches the search only as `Evidence`, which holds nothing that the player cannot know.

bot.py        Clever, which a host asks            runner.py   runs the driver on either back end
survey.py     what is known before a game          guess.py    driver: a game that fits the evidence
witness.py    what a player saw of the step        search.py   driver: the playouts
evidence.py   that, as the driver's arrays         tree.py     driver: which answer to try
playouts.py   the program that they are played on
"""

# The playouts for each choice, by the name of the bot.
STRENGTHS = {"clever-weak": 50, "clever": 1_000, "clever-strong": 10_000}
