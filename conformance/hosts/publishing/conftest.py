"""One site for all tests, published by a wheel that is installed outside the checkout."""

import os
import subprocess
import sys
from contextlib import closing, contextmanager
from pathlib import Path

import pytest

from conformance.static_site import StaticHost, launch
from conformance.web.pages import RACE

ROOT = Path(__file__).parents[3]
TABLE = "copies,extra\n2,1\n"


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    """RULEKIT_SITE may name one that an earlier run has left."""
    if earlier := os.environ.get("RULEKIT_SITE"):
        return Path(earlier)
    top = tmp_path_factory.mktemp("publisher")
    pip = [sys.executable, "-m", "pip", "-q"]
    subprocess.run([*pip, "wheel", "--no-deps", "--no-build-isolation", "-w", top, ROOT], check=True)
    subprocess.run([*pip, "install", "--no-deps", "--target", top / "lib", *top.glob("*.whl")], check=True)
    head, _, rest = RACE.partition("cards boosts:")
    (top / "Race.rules").write_text(
        f'{head}cards boosts from "boosts.csv"\n{rest[rest.index("pile deck") :]}'
    )
    (top / "boosts.csv").write_text(TABLE)
    script = "import rulekit; assert 'publisher' in rulekit.__file__; "
    script += "from rulekit.hosts.cli.main import main; raise SystemExit(main())"
    command = [sys.executable, "-c", script, "publish", top / "Race.rules", "--out", "site"]
    subprocess.run(command, cwd=top, env=os.environ | {"PYTHONPATH": str(top / "lib")}, check=True)
    return top / "site"


@pytest.fixture(scope="module")
def visiting(site):
    """Opens a new profile on a new server. It fails if a script does, or if any other server is asked."""
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=600_000)

    @contextmanager
    def visit(**options):
        with closing(StaticHost(site)) as host, closing(browser.new_context(**options)) as context:
            faults, ours = [], (host.address, "data:", "blob:", "about:")
            context.set_default_timeout(600_000)
            context.on("weberror", lambda fault: faults.append(str(fault.error)))
            context.on("request", lambda request: request.url.startswith(ours) or faults.append(request.url))
            yield host, context.new_page()
        assert faults == []

    with sync_playwright() as driver:
        browser = launch(driver)
        yield visit
