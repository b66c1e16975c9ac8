"""A small game, and the steps that tests of the page share."""

# Small, and over in a few turns, so that every check is quick.
RACE = """
game "A short race"
players 2
setting stride = 2 "Spaces in a move."
cards boosts:
  | copies | extra |
  | 2      | 1     |
pile deck of boosts
track road 0 to 6:
  | space | name | back |
  | 6     | GOAL |      |
each player has:
  pawn on road
rule walk "Walk {stride} spaces.":
  when player takes a turn:
    move player.pawn by stride
rule slip "Slip back.":
  when player lands on space if space.back:
    place pawn on 1
rule win "Reach the goal to win.":
  when player lands on GOAL:
    player wins
law even "Pawns stand on even spaces.":
  always all(p.pawn.number mod 2 is 0 for p in players)
example "A first move" for walk:
  when player takes a turn
  expect player.pawn is 2
""".replace("| back |", "| back: yesno |")
MINE = 'variant "Mine" of race\n# Keep me.\n'


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def go(page, screen):
    page.get_by_role("navigation").get_by_role("link", name=screen).click()


def text_box(page):
    return page.get_by_role("textbox", name="The rule file")


def add(page, text):
    text_box(page).click()
    page.keyboard.press("ControlOrMeta+End")
    page.keyboard.insert_text(text)


def saved(page, bench, name="mine.rules"):
    button(page, "Save").click()
    button(page, "Saved").wait_for()
    return bench.read(name)
