"""Works the builder's requests as the page does."""

from rulekit.workbench.api import compute
from rulekit.workbench.request import Request
from rulekit.workbench.storage import MemoryStorage


class Clicker:
    def __init__(self, base, sort="rule", name=None, text=""):
        self.text = text or f'variant "Mine" of {base}\n'
        self.fields = {"sort": sort, "name": name}
        self.now = self.sure("build")

    def ask(self, name, **more):
        texts = {"mine.rules": self.text}
        fields = {"ask": name, "game": "mine.rules", "texts": texts, **self.fields, **more}
        return compute(Request(fields, MemoryStorage({}).sources(texts)))

    def sure(self, name, **more):
        response = self.ask(name, **more)
        assert "error" not in response, response["error"]
        return response

    def click(self, at, pick):
        """Gives the refusal, if there is one."""
        response = self.ask("build", at=list(at), pick=pick)
        if "error" not in response:
            self.now, self.fields["draft"] = response, response["draft"]
        return response.get("error")

    def opening(self, at):
        return next(found for found in self.now["openings"] if tuple(found["at"]) == tuple(at))

    def pick(self, words, *at):
        """At that place, or else at the first that is asked for and offers those words."""
        if isinstance(words, int):
            place, pick = at or self.now["next"][0], {"is": str(words), "with": {}}
        else:
            offers = [
                (p, offer)
                for p in ([at] if at else self.now["next"][:2])
                for offer in self.opening(p)["offers"]
            ]
            fitting = [(place, offer["pick"]) for place, offer in offers if offer["words"] == words]
            assert fitting, [offer["words"] for _, offer in offers]
            place, pick = fitting[0]
        assert self.click(place, pick) is None
        return self

    def picks(self, *each):
        for words in each:
            self.pick(words)
        return self

    @property
    def logic(self):
        return "\n".join(line[2:] for line in self.now["lines"].split("\n")[1:])

    def written(self, **more):
        return self.sure("write_built", **more)["text"]
