"""Containers, old Pythons and other platforms, each simulated."""

import runpy
import shutil
import subprocess
import sys
import tomllib
import warnings
from pathlib import Path

import pytest
from packaging.requirements import Requirement

from lmrepl import errors, limits

ROOT = Path(__file__).parents[1]


@pytest.fixture
def container(tmp_path, monkeypatch):
    def make(own, files):
        for name, content in (files | {"own": own}).items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(f"{content}\n")
        monkeypatch.setattr(limits, "_OWN_CGROUPS", tmp_path / "own")
        monkeypatch.setattr(limits, "_CGROUP_ROOT", tmp_path)

    return make


def version_2(folder, limit):
    stat = "anon 250\nactive_file 20\ninactive_file 30"
    return {f"{folder}memory.max": limit, f"{folder}memory.current": 300, f"{folder}memory.stat": stat}


def version_1(folder, limit):
    stat = "inactive_file 1\ntotal_active_file 20\ntotal_inactive_file 30"
    files = {"limit_in_bytes": limit, "usage_in_bytes": 300, "stat": stat}
    return {f"memory/{folder}memory.{name}": content for name, content in files.items()}


@pytest.mark.parametrize(
    ("own", "files"),
    [
        ("0::/", version_2("", 1000)),
        ("0::/a/b", version_2("a/b/", "max") | version_2("a/", 1000)),
        ("4:memory:/a\n1:cpu:/\n0::/", version_1("a/", 1000) | version_1("", 2**63 - 4096)),
        ("4:memory:/docker/not-mounted-here", version_1("", 1000)),
    ],
)
def test_free_memory_is_the_containers_limit_less_its_use_without_cache(container, own, files):
    container(own, files)
    assert limits.available_memory() == 1000 - 300 + 50


@pytest.mark.parametrize(("own", "files"), [("0::/", version_2("", "max")), ("0::/", {}), ("", {})])
def test_without_a_limit_the_hosts_memory_counts(container, own, files):
    container(own, files)
    assert limits.available_memory() > 1 << 20


@pytest.mark.parametrize(
    ("own", "files", "cores"),
    [
        ("0::/", {"cpu.max": "250000 100000"}, 2),
        ("0::/", {"cpu.max": "max 100000"}, None),
        ("2:cpu,cpuacct:/", {"cpu,cpuacct/cpu.cfs_quota_us": 500, "cpu,cpuacct/cpu.cfs_period_us": 1000}, 1),
        ("2:cpu:/", {"cpu/cpu.cfs_quota_us": -1, "cpu/cpu.cfs_period_us": 1000}, None),
    ],
)
def test_a_containers_quota_of_cores(container, own, files, cores):
    container(own, files)
    assert limits.cpu_quota() == cores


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
