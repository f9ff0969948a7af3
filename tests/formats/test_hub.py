"""The Hub's own client, against a stand-in for the Hub on this machine."""

import hashlib
import json
import os
import socket
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from lmrepl.errors import ModelFileError
from lmrepl.formats.digests import check_download
from lmrepl.formats.hub import HubModel
from tests import tiny_pretrained as tiny

COMMIT = "1" * 40
WHOLE, SHARDED = (tiny.files(*tiny.make("gpt2"), shards=shards) for shards in (1, 2))
SMALL_FILES = {name: WHOLE[name] for name in ("config.json", "tokenizer.json")}
REPOSITORIES = {
    "distilbert/distilgpt2": WHOLE | {"pytorch_model.bin": b"pickle", "modeling.py": b"code"},
    "org/sharded": SHARDED,
    "org/pickled": SMALL_FILES | {"pytorch_model.bin": b"pickle"},
    "org/masked": WHOLE | {"config.json": b'{"architectures": ["BertForMaskedLM"]}'},
    "org/empty": {},
    "org/adapter": {"adapter_config.json": b"{}"},
    "org/cut": WHOLE,
}
FAILURES = {"org/gated": (401, "GatedRepo"), "org/unknown": (401, "RepoNotFound"), "org/busy": (503, "")}

# The client reads its settings when it is imported, so it gets a process of its own.
CLIENT = """
import json, sys, time
from lmrepl.errors import LmreplError
from lmrepl.formats.pretrained import download_size, open_pretrained
time.sleep = lambda seconds: None  # between the client's retries
results = {}
for name in sys.argv[1:]:
    try:
        results[name] = [download_size(name), open_pretrained(name).model.name, download_size(name)]
    except LmreplError as error:
        results[name] = str(error)
print(json.dumps(results | {"imported": "huggingface_hub.file_download" in sys.modules}))
"""


class Hub(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.server.requests.append((self.command, self.path))
        self.server.agents.add(self.headers["User-Agent"])
        repository, _, rest = self.path[1:].partition("/resolve/")
        revision, _, name = rest.partition("/")
        content = REPOSITORIES.get(repository, {}).get(name)
        status, code = (404, "EntryNotFound") if content is None else (200, "")
        if revision not in ("main", "v1", COMMIT):
            status, code = 404, "RevisionNotFound"
        status, code = FAILURES.get(repository, (status, code))
        body = content if status == 200 else b""
        self.send_response(status)
        self.send_header("X-Error-Code", code)
        self.send_header("X-Repo-Commit", COMMIT)
        self.send_header("ETag", hashlib.sha256(body).hexdigest())
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(b"" if (repository, name) == ("org/cut", "model.safetensors") else body)

    do_GET = do_HEAD

    def log_message(self, *args):
        pass


def ask(port, cache, *names, **settings):
    kept = {key: value for key, value in os.environ.items() if not ("HF_" in key or "HUGGING" in key)}
    environment = (
        kept
        | settings
        | {
            "HF_ENDPOINT": f"http://127.0.0.1:{port}",
            "HF_HOME": str(cache),
            "no_proxy": "127.0.0.1",
            "PYTHONPATH": str(Path(__file__).parents[2]),
        }
    )
    done = subprocess.run(
        [sys.executable, "-c", CLIENT, *names], env=environment, capture_output=True, text=True
    )
    assert done.stderr == ""
    return json.loads(done.stdout)


@pytest.fixture
def hub():
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.requests, server.agents = [], set()
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def test_downloads_failures_and_the_cache(hub, tmp_path):
    causes = {
        "hf:org/gated": "it is gated",
        "hf:org/unknown": "no public model of that name",
        "hf:org/busy": "HTTP 503; try again later",
        "hf:org/pickled": "only in a pickle",
        "hf:org/masked": "not a causal language model",
        "hf:org/adapter": "it is a peft adapter",
        "hf:org/empty": "it has no config.json",
        "hf:org/sharded@v9": "no such revision",
        "hf:org/cut": "the Hub cannot be reached",
    }
    results = ask(hub.server_port, tmp_path, "hf:distilgpt2", "hf:org/sharded@v1", *causes)
    for name, cause in causes.items():
        assert results[name].startswith(f"Cannot open {name}: ") and cause in results[name]
    for name, files in (("hf:distilgpt2", WHOLE), ("hf:org/sharded@v1", SHARDED)):
        size = sum(len(files[file]) for file in files if file.endswith(("safetensors", "tokenizer.json")))
        assert results[name][::2] == [size, 0]
    fetched = [path for method, path in hub.requests if method == "GET" and "/resolve/" in path]
    assert sorted(Path(path).name for path in fetched if "distilgpt2" in path) == sorted(WHOLE)
    assert [Path(path).name for path in fetched if "masked" in path or "pickled" in path] == [
        "config.json"
    ] * 2
    assert all("/resolve/" in path for _, path in hub.requests), "the client's telemetry asks for more"
    assert not any("agent/" in agent for agent in hub.agents)

    hub.requests.clear()
    cached = {
        "hf:DistilGPT2": "distilgpt2",
        "hf:org/sharded@v1": "sharded",
        f"hf:org/sharded@{COMMIT}": "sharded",
    }
    results = ask(hub.server_port, tmp_path, *cached)
    assert results == {name: [0, short, 0] for name, short in cached.items()} | {"imported": False}
    assert hub.requests == []

    # One changed bit is found, and following the advice mends it.
    weights = next(tmp_path.glob("hub/*distilgpt2/snapshots/*/model.safetensors")).resolve()
    weights.write_bytes(WHOLE["model.safetensors"][:-4] + b"\1" + WHOLE["model.safetensors"][-3:])
    assert f"damaged; delete {weights}," in ask(hub.server_port, tmp_path, "hf:distilgpt2")["hf:distilgpt2"]
    weights.unlink()
    assert ask(hub.server_port, tmp_path, "hf:distilgpt2")["hf:distilgpt2"][1] == "distilgpt2"


def test_a_small_file_is_checked_against_its_id_in_git(tmp_path):
    blob = tmp_path / "blobs" / "ce013625030ba8dba906f756967f9e9ca394464a"  # from `git hash-object`
    blob.parent.mkdir()
    blob.write_bytes(b"hello\n")
    check_download(blob)
    blob.write_bytes(b"hullo\n")
    with pytest.raises(ModelFileError, match="damaged"):
        check_download(blob)


@pytest.mark.parametrize(("offline", "cause"), [("0", "check the network"), ("1", "HF_HUB_OFFLINE forbids")])
def test_no_network(tmp_path, offline, cause):
    with socket.socket() as closed:  # bound but not listening, so it refuses connections
        closed.bind(("127.0.0.1", 0))
        assert cause in ask(closed.getsockname()[1], tmp_path, "hf:gpt2", HF_HUB_OFFLINE=offline)["hf:gpt2"]


@pytest.mark.parametrize(
    "name", ["hf:", "hf:gpt3", "hf:a/b/c", "hf:a/b@", "hf:../b", "hf:a/b@../c", "hf:a b/c"]
)
def test_a_misshapen_name_is_refused_with_the_right_shape(name):
    with pytest.raises(ModelFileError, match="write hf:ORG/NAME"):
        HubModel.named(name)
