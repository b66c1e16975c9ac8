"""A job gives the same result wherever it runs, and needs no thread to run at all."""

import subprocess
import sys
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial

import pytest

from rulekit import InputError, compare, load, run_suite, simulate, tournament, tune
from rulekit.backends.wasm.host import WasmUnavailable
from rulekit.batch.runner import TaskRunner

# Only steered games break it, so their tapes must survive each journey to a worker and back.
RARE = """
    game "Sixes"
    players 1 to 2
    die d6: 1 to 6
    each player has:
      run = 0
    rule roll "Roll, and count your sixes in a row.":
      when player takes a turn:
        roll n with d6
        set player.run = player.run + 1 if n is player.run mod 5 + 1 else 0
    rule over "Twelve rounds are played.":
      when player ends a turn if turn_number is 12 * size(players):
        nobody wins
    law luck "Nobody rolls 1 to 5 twice over.":
      always all(p.run < 10 for p in players)
"""
BROWSER = """
    import sys
    import hypothesis, rulekit.conform.plans
    sys.platform = "emscripten"
    sys.modules.update(dict.fromkeys(["wasmtime", "scipy", "rulekit.batch.workers"]))
    import rulekit
    pig = rulekit.load("pig")
    print(rulekit.simulate(pig, games=50, jobs=2).turns.value)
    print(rulekit.tournament(pig, bots=["timid", "steady"], games=10).standings[0].name)
    print(rulekit.run_suite(pig, games=20).ok)
"""


def test_results_come_in_order_and_the_other_work_is_done_once():
    for runner in (TaskRunner(1), TaskRunner(3)):
        taken, done = {}, []
        runner.run(
            abs, range(0, -50, -1), taken.__setitem__, is_compiled=True, meanwhile=partial(done.append, 1)
        )
        assert ([*taken.items()], done) == ([(-n, n) for n in range(50)], [1])


def test_a_search_is_the_same_on_an_executor(write):
    game = load(write("rare.rules", RARE))
    with ThreadPoolExecutor(2) as threads:
        result = run_suite(game, games=2_000, executor=threads)
    assert result.steered > 0
    assert result == run_suite(game, games=2_000, jobs=1)


def test_what_a_worker_cannot_compile_is_played_here():
    class WithoutWasmtime:
        def submit(self, *_):
            (future := Future()).set_exception(WasmUnavailable())
            return future

    assert simulate(load("pig"), games=99, executor=WithoutWasmtime()) == simulate(load("pig"), games=99)


@pytest.mark.parametrize("job", [simulate, run_suite, tournament])
def test_what_is_no_executor_is_refused(job):
    with pytest.raises(InputError, match="executor"):
        job(load("pig"), executor=4)


def test_jobs_run_with_no_threads_no_wasmtime_and_no_scipy(write):
    ran = subprocess.run(
        [sys.executable, write("s.py", BROWSER)], capture_output=True, text=True, timeout=120
    )
    turns = simulate(load("pig"), games=50).turns.value
    assert ran.stdout.split() == [str(turns), "steady", "True"]
    assert {line.endswith("the slower Python engine plays.") for line in ran.stderr.splitlines()} == {True}


@pytest.mark.ci
def test_every_job_gives_the_same_result_on_a_dask_cluster(write):
    from dask.distributed import Client, LocalCluster

    pig, ladybug, rare = load("pig"), load("ladybug"), load(write("rare.rules", RARE))

    def results(**where):
        return (
            simulate(ladybug, games=20_000, **where),
            compare(pig, load("pig", settings={"goal": 50}), games=500, engine="python", **where),
            tournament(pig, bots=["timid", "steady", "random"], games=3_000, **where),
            tune(pig, {"goal": [50, 100]}, turns_each=(None, 6), **where),
            run_suite(ladybug, games=1_000, **where),
            run_suite(rare, **where),
        )

    addresses = {
        "host": "127.0.0.1",
        "dashboard_address": None,
        "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0", "dashboard": False},
    }
    with LocalCluster(n_workers=2, threads_per_worker=2, **addresses) as cluster, Client(cluster) as client:
        spread = results(executor=client.get_executor())
        served = client.run(lambda dask_worker: dask_worker.state.executed_count)
    assert all(served.values())
    assert spread[-1].broken == ("luck",)
    assert spread == results(jobs=1)
