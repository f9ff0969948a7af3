"""Sets up the peers and the texts, once, outside the checkout. It needs Debian or Ubuntu."""

import gzip
import os
import subprocess
import sys
import tarfile
import tempfile
from collections.abc import Iterator
from itertools import cycle
from pathlib import Path

WORK = Path(os.environ.get("LMREPL_BENCH_DIR") or Path(tempfile.gettempdir(), "lmrepl-bench"))
DATA = Path(os.environ.get("LMREPL_TEST_DATA", "")).resolve()
LMREPL = str(Path(sys.executable).with_name("lmrepl"))

_KENLM_NEEDS = "cmake g++ zlib1g-dev libbz2-dev liblzma-dev libboost-{program-options,system,thread,test}-dev"
_LARGE_WORDS = 9_500_000


def _call(*command: object, cwd: Path | None = None) -> None:
    subprocess.run(list(map(str, command)), cwd=cwd or WORK, check=True, stdout=sys.stderr)


def _environment(name: str, *packages: str) -> str:
    python, ready = WORK / name / "bin" / "python", WORK / name / "ready"
    if not ready.exists():
        _call(sys.executable, "-m", "venv", WORK / name)
        _call(python, "-m", "pip", "install", "-q", *packages)
        ready.touch()
    return str(python)


def peers_python() -> str:
    return _environment("peers", "kenlm==0.3.0", "nltk", "markovify")


def torch_python() -> str:
    return _environment("torch", "torch==2.13.0", "safetensors", "numpy")


def transformers_python() -> str:
    return _environment("transformers", "torch==2.13.0", "transformers", "minicons", "peft")


def kenlm(program: str) -> str:
    build = WORK / "kenlm-0.3.0" / "build"
    if not (build / "bin" / program).exists():
        _call(
            peers_python(), "-m", "pip", "download", "-q", "--no-deps", "--no-binary", "kenlm", "kenlm==0.3.0"
        )
        with tarfile.open(WORK / "kenlm-0.3.0.tar.gz") as source:
            source.extractall(WORK, filter="data")
        try:
            _call("cmake", "-S", build.parent, "-B", build, "-DCMAKE_BUILD_TYPE=Release")
            _call("cmake", "--build", build, "-j2", "--target", "lmplz", "build_binary", "query")
        except (OSError, subprocess.CalledProcessError):
            sys.exit(f"KenLM did not build; install {_KENLM_NEEDS}")
    return str(build / "bin" / program)


def _made(name: str, lines: Iterator[str]) -> Path:
    path = WORK / name
    if not path.exists():
        with path.with_suffix(".part").open("w", encoding="utf-8") as file:
            file.writelines(line + "\n" for line in lines)
        path.with_suffix(".part").rename(path)
    return path


def _lines(path: Path) -> Iterator[str]:
    with path.open(encoding="utf-8") as file:
        yield from (line.rstrip("\n") for line in file)


def _first_words(lines: Iterator[str], words: int) -> Iterator[str]:
    for line in lines:
        yield line
        if (words := words - len(line.split())) <= 0:
            return


def ptb(part: str) -> Path:
    """With <unk> as an ordinary word, which lmplz needs."""
    source = DATA / "ptb" / f"ptb.{part}.txt"
    return _made(f"ptb.{part}.txt", (line.strip().replace("<unk>", "UNK") for line in _lines(source)))


def rotated() -> Path:
    """The Penn Treebank's training lines, each rotated ten ways: 8.9 million words."""
    sentences = [line.split() for line in _lines(ptb("train"))]
    cuts = ((words, len(words) * turn // 10) for turn in range(10) for words in sentences)
    return _made("rotated.txt", (" ".join(words[cut:] + words[:cut]) for words, cut in cuts))


def _unpack(*packages: str) -> None:
    _call("apt-get", "download", *packages)
    for package in packages:
        _call("dpkg-deb", "-x", max(WORK.glob(f"{package}_*.deb")), "debian")


def large_raw() -> Path:
    """Debian's dict-gcide and the kernel's documentation, as they are written."""

    def lines() -> Iterator[str]:
        needs = subprocess.check_output(["apt-cache", "depends", "linux-doc"], text=True).split()
        _unpack("dict-gcide", *(word for word in needs if word.startswith("linux-doc")))
        files = [
            *WORK.glob("debian/**/gcide.dict.dz"),
            *sorted(WORK.glob("debian/**/Documentation/**/*.rst.gz")),
        ]
        for file in files:
            if "translations" not in file.parts:
                text = gzip.decompress(file.read_bytes()).decode("ascii", "ignore")
                yield from text.replace("<unk>", "unk").split("\n")

    return _made("large.raw.txt", lines())


def large(words: int = _LARGE_WORDS) -> Path:
    """The same, in lmrepl's tokens."""

    def lines() -> Iterator[str]:
        command = [LMREPL, "tokenize", "--split", "lines", "--file", str(large_raw())]
        yield from subprocess.check_output(command, text=True).splitlines()

    return _made(f"large.{words}.txt", _first_words(_lines(_made("large.all.txt", lines())), words))


def dictionary(words: int) -> Path:
    """The start of the large text, untokenised: most of its distinct words are pronunciations or code."""
    return _made(f"large.raw.{words}.txt", _first_words(_lines(large_raw()), words))


def essays(words: int) -> Path:
    """Debian's `anarchism`, a book of 1.9 million words of wrapped prose, repeated if need be."""

    def lines() -> Iterator[str]:
        _unpack("anarchism")
        for file in sorted(WORK.glob("debian/**/anarchism/markdown/*.md.gz")):
            yield from gzip.decompress(file.read_bytes()).decode().split("\n")

    return _made(f"essays.{words}.txt", _first_words(cycle(_lines(_made("essays.all.txt", lines()))), words))
