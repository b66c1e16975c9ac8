"""One visit to the workbench, with the storage in memory. Any Python can run it, a browser's too."""

import sys
from unittest.mock import patch

from rulekit.workbench.api import respond
from rulekit.workbench.storage import MemoryStorage

SOUND = 'variant "Mine" of pig\nset goal = 20\n'
BROKEN = SOUND + 'law modest "Nobody gets far.":\n  always turn_number < 4\n'
SEATS = [{"name": "Anna"}, {"bot": "random", "speed": 1}]
MOST_ACTS = 500


async def visit():
    storage = MemoryStorage({})

    async def ask(name, text=None, /, **request):
        texts = {"mine.rules": text} if text else {}
        response = await respond({"ask": name, "game": "mine.rules", "texts": texts, **request}, storage)
        assert "error" not in response, response["error"]
        return response

    await ask("save", name="mine.rules", text=SOUND)
    with patch("secrets.randbits", return_value=7):
        state = await ask("play", act="new", seats=SEATS)
    for _ in range(MOST_ACTS):
        if (kind := state["prompt"]["kind"]) not in ("choice", "turn", "going"):
            break
        act = {"act": "answer", "option": 0} if kind == "choice" else {"act": "turn"}
        state = await ask("play", version=state["version"], **act)
    return {
        "platform": sys.platform,
        "mistakes": await ask("mistakes", SOUND.replace("goal", "gaol")),
        "passed": await ask("conform", deep=False),
        "failed": await ask("conform", BROKEN, deep=False),
        "rulebook": await ask("rulebook"),
        "pictured": await ask("rulebook", game="marienkaefer"),
        "end": state["prompt"],
        "story": state["story"],
        "replay": (await ask("play", act="save"))["name"],
        "files": sorted(storage.files),
    }
