"""The rule builder: a rule or a law, put together from phrases by clicks.

`phrases.py` says what a phrase is. `events.py`, `values.py`, `conditions.py` and `actions.py` list those of
a game. `drafts.py` makes a click, `writing.py` gives lines and words, `reading.py` finds the phrases in lines
that anybody wrote, `building.py` puts a draft into its file, and `requests.py` answers the page.
"""
