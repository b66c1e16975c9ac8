"""Many games: the drivers, and where they run.

setups.py   what is played, and by whom      player.py   plays numbered games on either back end
tallies.py  what the games came to           driver.py   its loop inside WebAssembly
runs.py     cuts many games into batches     runner.py   runs any tasks, with the help of workers.py
"""
