"""PettingZoo's agent-environment cycle, over a stepped match."""

from collections.abc import Sequence
from operator import index
from typing import Any

import numpy as np
from gymnasium import spaces
from pettingzoo import AECEnv

from rulekit.base.errors import InputError
from rulekit.hosts.environment.actions import Actions
from rulekit.hosts.environment.observations import Observations
from rulekit.model.game import Game
from rulekit.play.stepping import give, machine_of, options_listed, request_of, start
from rulekit.view.build import view_of
from rulekit.view.for_programs import Listed, SeatOption

_MOST_DEALS = 1_000
_LARGEST = float(2**63)


class GameEnv(AECEnv):  # type: ignore[misc]
    """The agent `player_0` has seat 1. A winner gets 1 and the others -1, or all 0 if nobody wins."""

    def __init__(self, game: Game, players: int | None, render_mode: str | None) -> None:
        super().__init__()
        if render_mode not in (None, "ansi"):
            raise InputError(f"`render_mode` is None or 'ansi', not {render_mode!r}.")
        self.metadata = {"name": f"rulekit_{game.id}", "render_modes": ["ansi"], "is_parallelizable": False}
        self.render_mode, self.match = render_mode, start(game, players)
        self.possible_agents = [f"player_{seat}" for seat in range(self.match.players)]
        self._actions = Actions(game, self.match.players)
        self._observations = Observations(machine_of(self.match), self._actions.count)
        self.observation_names = tuple(self._observations.names)
        self.action_spaces = {agent: spaces.Discrete(self._actions.count) for agent in self.possible_agents}
        self.observation_spaces = {agent: self._observation_space() for agent in self.possible_agents}
        self._seeds = np.random.default_rng()
        self._begin()

    def _observation_space(self) -> spaces.Dict:
        numbers = spaces.Box(-_LARGEST, _LARGEST, (len(self.observation_names),), np.float32)
        mask = spaces.Box(0, 1, (self._actions.count,), np.int8)
        return spaces.Dict({"observation": numbers, "action_mask": mask})

    def observation_space(self, agent: str) -> spaces.Dict:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> Any:
        return self.action_spaces[agent]

    @property
    def actions(self) -> dict[int, tuple[SeatOption, ...]]:
        """What each legal action stands for."""
        return {action: tuple(one.option for one in group) for action, group in self._legal.items()}

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        """A game that ends before anybody has a choice is dealt again."""
        if seed is not None:
            self._seeds = np.random.default_rng(seed)
        game, players = self.match.game, self.match.players
        for _ in range(_MOST_DEALS):
            self.match, seed = (
                start(game, players, int(self._seeds.integers(2**62) if seed is None else seed)),
                None,
            )
            if not self.match.over:
                return self._begin()
        raise InputError(f"Nobody had a choice in {_MOST_DEALS:,} games of {game.title}.")

    def _begin(self) -> None:
        agents = self.agents = self.possible_agents[:]
        self.rewards, self._cumulative_rewards = dict.fromkeys(agents, 0), dict.fromkeys(agents, 0)
        self.terminations, self.truncations = dict.fromkeys(agents, False), dict.fromkeys(agents, False)
        self.infos: dict[str, dict[str, Any]] = {agent: {} for agent in agents}
        self.agent_selection = agents[0]
        # For each agent, its actions in the turn at hand.
        self._turn = 0
        self._taken: dict[str, list[int]] = {}
        self._ask()

    def _ask(self) -> None:
        request, turn = request_of(self.match), machine_of(self.match).state.turn
        if turn != self._turn:
            self._turn, self._taken = turn, {}
        self._legal: dict[int, Sequence[Listed]] = {}
        if request:
            self.agent_selection = self.possible_agents[request.seat]
            self._legal = self._actions.numbered(request.choice, options_listed(self.match))
            return
        winners, is_finished = self.match.winners, self.match.finished
        for seat, agent in enumerate(self.agents, 1):
            self.rewards[agent] = self._cumulative_rewards[agent] = 1 if seat in winners else -bool(winners)
            self.terminations[agent], self.truncations[agent] = is_finished, not is_finished

    def step(self, action: Any) -> None:
        agent = self.agent_selection
        if self.terminations[agent] or self.truncations[agent]:
            self._was_dead_step(action)
            return
        try:
            group = self._legal[number := index(action)]
        except (KeyError, TypeError):
            raise InputError(
                f"{agent} cannot take action {action!r} now. The mask says which it can."
            ) from None
        self._taken.setdefault(agent, []).append(number)
        if len(group) > 1:
            self._legal = self._actions.grouped(group)
        else:
            give(self.match, group[0].answer)
            self._ask()

    def observe(self, agent: str) -> dict[str, Any]:
        seat, request = self.possible_agents.index(agent), request_of(self.match)
        choice = request.choice if request and request.seat == seat else None
        mask = np.zeros(self._actions.count, np.int8)
        if choice:
            mask[[*self._legal]] = 1
        view = view_of(machine_of(self.match), (seat,))
        numbers = self._observations.of(view, seat, choice, self._taken.get(agent, ()))
        return {"observation": numbers, "action_mask": mask}

    def render(self) -> str | None:
        """What the agent to act has been told, and is asked."""
        view = self.match.view(self.possible_agents.index(self.agent_selection) + 1)
        return "\n".join([*view.story, view.question]).strip() if self.render_mode else None

    def close(self) -> None:
        """There is nothing to let go of."""
