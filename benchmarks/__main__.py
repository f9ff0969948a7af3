"""`python -m benchmarks [PART...]` prints the tables of docs/performance.md. Run nothing else meanwhile."""

import os
import sys

from benchmarks import attention, files, memory, networks, ngrams, pipes, pretrained, prompt, tuning, writing
from benchmarks.measure import HEADING
from benchmarks.peers import DATA, WORK

PARTS = {
    "ngrams": ngrams.rows,
    "pipes": pipes.rows,
    "prompt": prompt.rows,
    "writing": writing.rows,
    "voice": writing.voice_rows,
    "files": files.rows,
    "networks": networks.rows,
    "attention": attention.rows,
    "presets": networks.other_rows,
    "memory": memory.penn_treebank_rows,
    "characters": memory.shakespeare_rows,
    "pretrained": pretrained.rows,
    "tuning": tuning.rows,
}

if not (DATA / "ptb").is_dir():
    sys.exit("Set LMREPL_TEST_DATA to the folder of public data; docs/performance.md says what it holds.")
if set(sys.argv[1:]) - set(PARTS):
    sys.exit(f"The parts are {', '.join(PARTS)}.")
# As an installed program runs, ours and the peers alike.
for name in ("PYTHONUNBUFFERED", "PYTHONDONTWRITEBYTECODE"):
    os.environ.pop(name, None)
WORK.mkdir(parents=True, exist_ok=True)
for part in sys.argv[1:] or PARTS:
    print(f"\n### {part}\n\n{HEADING}", flush=True)
    for row in PARTS[part]():
        print(row, flush=True)
