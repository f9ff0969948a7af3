"""The memory and cores of a container, which is simulated."""

import pytest

from lmrepl import limits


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
