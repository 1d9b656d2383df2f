"""Downloads, against a real server on loopback."""

import gzip
import hashlib
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from support import configure, eigenflow, rules_run, snakemake, summary, survey

from eigenflow.base.errors import EigenflowError
from eigenflow.sources import downloads

BODY = survey().to_csv(index=False).encode()
PACKED = gzip.compress(BODY)
SHA256 = hashlib.sha256(BODY).hexdigest()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        reply = (
            self.server.replies.pop(0) if len(self.server.replies) > 1 else self.server.replies[0]
        )
        if reply == "absent" or self.path.startswith("/absent"):
            return self.send_error(404)
        if reply == "silent":
            return threading.Event().wait(1)
        self.send_response(200)
        if self.path.startswith("/packed"):
            self.send_header("Content-Encoding", "gzip")
            self.end_headers()
            return self.wfile.write(PACKED)
        self.send_header("Content-Length", str(len(BODY)))
        self.end_headers()
        return self.wfile.write(
            {"whole": BODY, "cut off": BODY[:100], "corrupt": BODY[::-1]}[reply]
        )

    def log_message(self, *_):
        pass


@pytest.fixture
def server(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("EIGENFLOW_OFFLINE")
    monkeypatch.delenv("EIGENFLOW_MIRROR", raising=False)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.replies = [], ["whole"]
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def fetch(server, monkeypatch):
    monkeypatch.setattr(time, "sleep", lambda _: None)
    monkeypatch.setattr(downloads, "TIMEOUT_SECONDS", 0.3)
    return lambda *paths: downloads.fetch(
        downloads.Download("t.csv", SHA256, [server.url + path for path in paths])
    )


@pytest.mark.parametrize("trouble", ["cut off", "silent"])
def test_a_failed_attempt_is_retried_and_the_file_is_kept(server, fetch, trouble):
    server.replies = [trouble, "whole"]
    assert fetch("/t.csv").read_bytes() == fetch("/t.csv").read_bytes() == BODY
    assert len(server.requests) == 2


def test_the_second_address_is_used(fetch):
    assert fetch("/absent", "/t.csv").read_bytes() == BODY


@pytest.mark.parametrize(
    "reply, words",
    [("cut off", "could not download"), ("corrupt", "checksum"), ("absent", "HTTP 404")],
)
def test_a_bad_reply_leaves_no_file_and_shows_no_token(server, fetch, tmp_path, reply, words):
    server.replies = [reply]
    with pytest.raises(EigenflowError, match=words) as error:
        fetch("/t.csv?token=secret")
    assert "secret" not in str(error.value)
    assert [path for path in tmp_path.rglob("*") if path.is_file()] == []


def test_offline_and_mirror_open_no_connection(server, fetch, tmp_path, monkeypatch):
    monkeypatch.setenv("EIGENFLOW_OFFLINE", "1")
    with pytest.raises(downloads.Unreachable):
        fetch("/t.csv")
    monkeypatch.delenv("EIGENFLOW_OFFLINE")
    monkeypatch.setenv("EIGENFLOW_MIRROR", str(tmp_path))
    (tmp_path / "t.csv").write_bytes(b"other")
    with pytest.raises(EigenflowError, match="checksum"):
        fetch("/t.csv")
    (tmp_path / "t.csv").write_bytes(BODY)
    assert fetch("/t.csv").read_bytes() == BODY and server.requests == []


@pytest.mark.slow
def test_an_optional_data_set_is_left_out_then_tried_again(server, tmp_path):
    (tmp_path / "local.csv").write_bytes(BODY)
    source = {"url": f"{server.url}/t.csv", "sha256": SHA256}
    configure(
        tmp_path, {"source": "local.csv"}, {"name": "far", "source": source, "optional": True}
    )
    snakemake(tmp_path, "--dry-run")
    assert server.requests == []
    server.replies = ["absent"]
    ending = snakemake(tmp_path).splitlines()[-1]
    assert "far" in ending and "HTTP 404" in ending and "EIGENFLOW_MIRROR" in ending
    assert "HTTP 404" in (tmp_path / "results/index.html").read_text()
    again = snakemake(tmp_path)
    assert rules_run(again) == set() and "far" in again.splitlines()[-1]

    server.replies = ["whole"]
    assert rules_run(snakemake(tmp_path, "--until", "download")) == {"download"}
    assert "left out" not in snakemake(tmp_path)
    assert summary(tmp_path, "far")["inputs"] == [{"file": "t.csv", "sha256": SHA256}]
    assert {"download", "parse", "report"} <= rules_run(
        snakemake(tmp_path, "--dry-run", "-R", "download")
    )


@pytest.mark.slow
@pytest.mark.parametrize(
    "reply, optional, words", [("corrupt", True, "checksum"), ("absent", False, "HTTP 404")]
)
def test_the_run_fails_on_a_wrong_checksum_or_a_required_file(
    server, tmp_path, reply, optional, words
):
    server.replies = [reply]
    configure(
        tmp_path, {"source": {"url": f"{server.url}/t.csv", "sha256": SHA256}, "optional": optional}
    )
    assert words in snakemake(tmp_path, check=False).splitlines()[-1]


@pytest.mark.parametrize(
    "name, content", [("t.csv.gz", PACKED), ("t.csv", BODY)], ids=["gz", "csv"]
)
def test_the_checksum_is_that_of_the_file_named_whatever_the_transfer_encoding(
    server, name, content
):
    checksum, url = hashlib.sha256(content).hexdigest(), f"{server.url}/packed/{name}"
    assert downloads.fetch(downloads.Download(name, checksum, [url])).read_bytes() == content


@pytest.mark.parametrize(
    "form", ["whole", "bare", "no checksum", "misplaced", "absent", "bad yaml"]
)
@pytest.mark.slow
def test_an_address_keeps_its_secrets(server, tmp_path, form):
    url = server.url.replace("//", "//me:hunter2@") + "/t.csv?token=swordfish"
    file = {"url": url, "sha256": SHA256}
    sources = {"bare": url, "no checksum": {"url": url}, "misplaced": [[file]]}
    configure(tmp_path, {"source": sources.get(form, file), "project": file})
    config = tmp_path / "config.yaml"
    if form == "bad yaml":
        config.write_text(f"datasets: [{{name: x, source: {url} ]")
    server.replies = ["absent" if form == "absent" else "whole"]
    shown = eigenflow(tmp_path, "run", config, check=form == "whole").encode()
    if form != "bad yaml":
        shown += snakemake(tmp_path, "-p", "-F", check=form == "whole").encode()
    written = [p.read_bytes() for p in tmp_path.rglob("*") if p.is_file() and p != config]
    assert not [text for text in [shown, *written] if b"hunter2" in text or b"swordfish" in text]
    assert form != "whole" or "/t.csv?token=swordfish" in server.requests
