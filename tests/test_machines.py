"""Old Pythons and other platforms, each simulated."""

import runpy
import shutil
import subprocess
import sys
import tomllib
import warnings
from pathlib import Path

import pytest
from packaging.requirements import Requirement

from lmrepl import errors

ROOT = Path(__file__).parents[1]


@pytest.mark.skipif(not shutil.which("make"), reason="needs make")
def test_make_refuses_an_old_python_before_it_creates_anything(tmp_path):
    (tmp_path / "sitecustomize.py").write_text("import sys; sys.version_info = (3, 9, 6)")
    python, venv = f"PYTHONPATH={tmp_path} {sys.executable}", tmp_path / "venv"
    command = ["make", "-C", ROOT, "run", f"PYTHON={python}", f"VENV={venv}"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode and "needs Python 3.11 or later, not 3.9;" in done.stderr
    assert not venv.exists()


@pytest.mark.parametrize(
    ("platform", "machine", "wanted"),
    [
        ("win32", "ARM64", False),
        ("win32", "AMD64", True),
        ("darwin", "arm64", True),
        ("linux", "aarch64", True),
    ],
)
def test_rjieba_is_required_only_where_it_has_a_wheel(platform, machine, wanted):
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    [rjieba] = [each for each in map(Requirement, listed) if each.name == "rjieba"]
    assert rjieba.marker.evaluate({"sys_platform": platform, "platform_machine": machine}) == wanted


def test_on_a_mac_only_our_own_matmul_warnings_are_ignored(monkeypatch):
    monkeypatch.setattr(sys, "platform", "darwin")
    with warnings.catch_warnings(record=True) as shown:
        warnings.simplefilter("always")
        runpy.run_path(errors.__file__)
        for line, (operation, module) in enumerate(
            [("matmul", "lmrepl.x"), ("log", "lmrepl.x"), ("matmul", "theirs")]
        ):
            warnings.warn_explicit(
                f"divide by zero encountered in {operation}", RuntimeWarning, "", line, module
            )
    assert [each.lineno for each in shown] == [1, 2]
