"""The explorer's inner loops. They are drivers that both back ends run, so no number outgrows 64 bits.

frames.py    the cells of a position          answers.py   what each question may be answered with
cards.py     one form for positions alike     keys.py      cells as a packed key, and the table of keys
steps.py     one step, and games at random    visit.py     every position, turn by turn
search.py    steps that carry their work      graphs.py    parts, orders and distances of a graph
sweeps.py    chances and best play, in floats
"""
