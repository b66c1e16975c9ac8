"""A seed repeats a whole command, in another process and on another number of cores."""

import os
import subprocess
import sys

import pytest


@pytest.mark.ci
@pytest.mark.parametrize(
    "command",
    [
        "simulate marienkaefer --speed 1,2,3 --errors 10%",
        "simulate four-in-a-row --bot clever,random --games 12",
        "compare ladybug --set toll=5,15 --games 2000 --engine python",
        "tournament pig --bot steady,timid,random",
        "tune pig --set goal=50,100 --turns-each ..6",
        "conform ladybug",
    ],
)
def test_a_seed_repeats_a_command(folder, command):
    def output(seed, jobs):
        words = [
            sys.executable,
            "-m",
            "rulekit",
            *command.split(),
            "--json",
            f"--seed={seed}",
            f"--jobs={jobs}",
        ]
        # The order of a set must not matter either.
        environment = os.environ | {"PYTHONHASHSEED": str(jobs)}
        return subprocess.run(words, capture_output=True, text=True, check=True, env=environment).stdout

    assert output(2**63, jobs=1) == output(2**63, jobs=3)
