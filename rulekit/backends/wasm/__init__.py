"""The fast back end: a core program as WebAssembly, run by wasmtime or by a browser.

A call into a module costs as much as dozens of games, so every inner loop stays inside. A tool writes its
loop as a *driver*: a module in the prelude's part of Python, with what `runtime/primitives.py` adds to it.

    def count_turns(games: int) -> int:                 # in counting.py
        total = 0
        for number in range(0, games):
            generator.seek_game(number)
            reset_state()
            ending = play_game(2000)
            scratch.endings[number] = ending
            total += state.turn
        return total

    driver = Driver((counting,), entries=("count_turns",), scratch={"endings": 100})
    instance = WasmModule(prepare(game, seeded=True), players, driver).instance()
    instance.seat(["random"] * 2, Generator(7, errors=[0, 0]))
    turns = instance.call("count_turns", 100)
    endings = instance.scratch("endings").tolist()

An Ask calls the driver function `ask_KIND(question, *arguments)`, which gives a list if there are several
answers. The runtime has those of a seeded program, and a driver's own come first. An Emit calls
`on_KIND(*arguments)` if there is one. A Fault says nothing but that it happened: to put it into words, play
the game again on the Python back end. Do the same on `WasmUnavailable` and `OutOfRoom`.

    driver.py     Driver, and how its Python is read      layout.py    where each array lies in memory
    compiler.py   commands, and terms.py expressions      effects.py   what may raise, and when lists die
    assembly.py   the text of a whole module              runtime/     lists, chance, snapshots
    host.py       WasmModule, Instance                    native.py    wasmtime, and browser.py a browser
"""
