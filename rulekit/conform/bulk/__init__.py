"""Plays the bulk of a search on WebAssembly: random games, and games steered towards what has not been seen.

A *goal* is one way for a condition to come out, or a new high or low of a number. For each goal the driver
keeps the games that came nearest, each as a *tape* of its shuffles and random numbers. It edits a tape a
little and plays it again from the setup, so whatever it finds is a whole game of the rules.

    plan.py    which games are played     lane.py      one instance, for one number of players
    pool.py    all lanes, round by round  goals.py     which goals are worth the effort
    checks.py  what is checked, by game   driver/      what runs inside the module
    skimmer.py the bulk of a long run, with shortcuts
"""
