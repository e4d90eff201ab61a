import errno
import hashlib
import io
import os
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from core.data.sources import Publication, RemoteFile
from core.errors import ChronopathError

FACTS = b"0\t1\t2\t3\n" * 1000


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests += 1
        status, length, body = self.server.reply
        self.send_response(status)
        self.send_header("Content-Length", str(length))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture
def server(tmp_path, monkeypatch):
    monkeypatch.setenv("CHRONOPATH_DATA", str(tmp_path / "data"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.reply = 0, (200, len(FACTS), FACTS)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def sha256(content):
    return hashlib.sha256(content).hexdigest()


def source(server, name="train.txt", content=FACTS, **more):
    url = f"http://127.0.0.1:{server.server_port}/{name}"
    file = RemoteFile(name=name, url=url, sha256=sha256(content), bytes=len(content), **more)
    return Publication(name="tiny", credit="", terms="", files=[file])


def test_a_file_is_downloaded_once_and_checked_every_time(server):
    tiny = source(server)
    assert (tiny.fetch() / "train.txt").read_bytes() == FACTS
    assert (tiny.fetch(), tiny.missing(), server.requests) == (tiny.folder, [], 1)
    (tiny.folder / "train.txt").write_bytes(FACTS[1:])
    with pytest.raises(ChronopathError, match=r"not the published file.*Delete it"):
        tiny.fetch()


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        ((200, len(FACTS), FACTS[::-1]), "arrived damaged"),
        ((200, len(FACTS), FACTS[:100]), "connection broke"),
        ((404, 0, b""), "answered 404"),
    ],
)
def test_a_broken_download_leaves_nothing_and_can_be_tried_again(server, reply, cause):
    tiny, good, server.reply = source(server), server.reply, reply
    with pytest.raises(ChronopathError, match=cause) as refusal:
        tiny.fetch()
    assert tiny.files[0].url in str(refusal.value) and str(tiny.folder) in str(refusal.value)
    assert not list(tiny.folder.iterdir())
    server.reply = good
    assert (tiny.fetch() / "train.txt").read_bytes() == FACTS


def test_offline_the_message_offers_the_demo(server):
    server.shutdown()
    server.server_close()
    with pytest.raises(ChronopathError, match=r"(?s)could not be reached.*'demo'"):
        source(server).fetch()


def test_only_the_listed_members_leave_an_archive(server, tmp_path):
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for name in ("deep/train.txt", "deep/script.py", "../outside.txt"):
            archive.writestr(name, FACTS)
    server.reply = 200, len(packed.getvalue()), packed.getvalue()
    folder = source(server, "all.zip", packed.getvalue(), members={"train.txt": sha256(FACTS)}).fetch()
    assert [path for path in tmp_path.rglob("*") if path.is_file()] == [folder / "train.txt"]


@pytest.mark.skipif(os.name == "nt", reason="Windows has no umask")
@pytest.mark.parametrize(("umask", "mode"), [(0o022, 0o644), (0o007, 0o660)])
def test_a_download_is_as_readable_as_any_new_file(server, umask, mode):
    before = os.umask(umask)
    try:
        folder = source(server).fetch()
    finally:
        os.umask(before)
    assert [path.stat().st_mode & 0o777 for path in folder.iterdir()] == [mode]


@pytest.mark.parametrize("code", [errno.EROFS, errno.EACCES])
def test_a_read_only_folder_serves_what_it_has_and_explains_the_rest(server, monkeypatch, code):
    def refuse(path, *_, **__):
        raise OSError(code, os.strerror(code), str(path))

    folder = source(server).fetch()
    monkeypatch.setattr(os, "mkdir", refuse)  # permission bits would not stop a test run by root
    assert source(server).fetch() == folder
    with pytest.raises(ChronopathError, match=rf"cannot be written to \({os.strerror(code)}; CHRONOPATH_DATA"):
        source(server, "test.txt").fetch()
    assert server.requests == 1
