"""Every stated limit. Each is far above what a real game needs."""

FILE_BYTES = 1_000_000
GAME_BYTES = 3_000_000
GAME_FILES = 100
BLOCK_NESTING = 12
TREE_DEPTH = 100
NUMBER = 10**18
CARDS = 10_000
SPACE_NUMBER = 10_000
# Of all maps and hexagons together, as the distance between each two is kept.
LINKED_SPACES = 1_000
MAP_EXTENT = 10_000
KIND_VALUES = 1_000
COLUMNS = 100
TABLE_EDITS = 100
PLAYERS = 20
PAWNS_EACH = 20
HOLDINGS = 100_000
VARIANT_DEPTH = 20
DEFINE_DEPTH = 20
DEFINE_SIZE = 20_000
WORK_PER_LOAD = 2_000_000
TURNS = 100_000
DEFAULT_TURNS = 2_000
WORK_PER_TURN = 50_000_000
EVENT_DEPTH = 3_000
LIST_ITEMS = 5_000_000
MISTAKES_REPORTED = 50
REPLAY_BYTES = 100_000_000
# Firefox takes an address of about twice as many.
LINK_LETTERS = 500_000
GAMES = 1_000_000_000
JOBS = 256

# What counts towards WORK_PER_TURN, besides 1 for each space, card or item that is merely gone through.
PASS_COST = 250
STEP_COST = 10
# The sets of options that a turn has the work to try `so that` on.
SETS = WORK_PER_TURN // PASS_COST
