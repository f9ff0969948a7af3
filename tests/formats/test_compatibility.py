"""Every released format still opens, with the numbers that it had."""

import json

import pytest

import lmrepl
from lmrepl.formats.native import FORMAT_VERSION
from lmrepl.models.kinds import KINDS
from tests.formats.make_fixtures import FIXTURES, facts


@pytest.mark.parametrize(
    "path", sorted(FIXTURES.glob("*/*.safetensors")), ids=lambda p: f"{p.parent.name}-{p.stem}"
)
def test_a_released_file_gives_its_scores(path):
    expected = json.loads(path.with_suffix(".json").read_text())
    expected["log10"] = pytest.approx(expected["log10"], abs=1e-4)
    assert facts(lmrepl.load_model(path)) == expected


def test_todays_format_has_a_fixture_of_every_kind():
    saved = (FIXTURES / f"format-{FORMAT_VERSION}").glob("*.json")
    parts_only = {"widened", "restarting"}  # inside `mash-up` and `cached`
    assert {json.loads(path.read_text())["kind"] for path in saved} == set(KINDS) - parts_only
