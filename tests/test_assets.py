import hashlib
import io
import tarfile
import threading
import zipfile
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from gibench import InputError, Unavailable, downloads
from gibench.assets import Asset, Download, PackageFile
from gibench.storage import checksum

CONTENT = b"name,gender\n" * 1000


@pytest.fixture
def server(empty_cache, monkeypatch):
    """Serves `server.files` on loopback. A path with "cut" in it is cut off half-way."""
    monkeypatch.delenv("GIBENCH_DATA", raising=False)

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            http.requests.append(self.path)
            if (body := http.files.get(self.path)) is None:
                return self.send_error(404)
            self.send_response(200)
            self.send_header("Content-Type", "text/html")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            return self.wfile.write(body[: len(body) // 2] if "cut" in self.path else body)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as http:
        http.files, http.requests, http.url = {}, [], f"http://127.0.0.1:{http.server_port}"
        threading.Thread(target=http.serve_forever, args=(0.01,), daemon=True).start()
        yield http
        http.shutdown()


def served(server, path, content, **fields):
    server.files[path] = content
    fields = {
        "file": "t.csv",
        "expected": f"sha256:{hashlib.sha256(content).hexdigest()}",
        **fields,
    }
    return Download(name="set", url=server.url + path, **fields)


def leftovers(cache):
    return [file for file in cache.rglob("*") if file.is_file() and file.suffix != ".lock"]


def tar(members):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz") as archive:
        for name, content in members.items():
            info = tarfile.TarInfo(name)
            if isinstance(content, str):
                info.type, info.linkname = tarfile.SYMTYPE, content
                archive.addfile(info)
            else:
                info.size = len(content)
                archive.addfile(info, io.BytesIO(content))
    return buffer.getvalue()


def zipped(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def test_a_download_waits_to_be_asked_for_and_happens_once(server):
    asset = served(server, "/t.csv", CONTENT)
    with pytest.raises(Unavailable, match="gibench fetch set"):
        asset.path()
    assert server.requests == []
    assert asset.fetch().read_bytes() == CONTENT
    assert asset.fetch() == asset.path()
    assert server.requests == ["/t.csv"]


def test_a_git_blob_id_serves_as_a_checksum(server):
    known = "git:ce013625030ba8dba906f756967f9e9ca394464a"  # echo hello | git hash-object --stdin
    assert served(server, "/t.csv", b"hello\n", expected=known).fetch().exists()


@pytest.mark.parametrize(
    ("path", "fields", "message"),
    [
        ("/cut.csv", {}, "cut off"),
        ("/cut.csv", {"expected": ""}, "cut off"),
        ("/t.csv", {"expected": "md5:" + "0" * 32}, "has md5"),
    ],
)
def test_a_cut_off_or_wrong_file_is_refused_and_leaves_nothing(
    server, empty_cache, path, fields, message
):
    with pytest.raises(Unavailable, match=message):
        served(server, path, CONTENT, **fields).fetch()
    assert leftovers(empty_cache) == []


def test_an_absent_file_reports_the_status(server):
    with pytest.raises(Unavailable, match="HTTP 404"):
        replace(served(server, "/t.csv", CONTENT), url=server.url + "/gone").fetch()


@pytest.mark.parametrize(("name", "pack"), [("a.tar.gz", tar), ("a.zip", zipped)])
def test_an_archive_is_unpacked(server, name, pack):
    asset = served(server, "/a", pack({"d/t.csv": CONTENT}), file="d/t.csv", archive=name)
    assert asset.fetch().read_bytes() == CONTENT


@pytest.mark.parametrize(
    ("name", "pack", "member"),
    [
        ("a.tar.gz", tar, {"../../../outside.txt": b"x"}),
        ("a.tar.gz", tar, {"link": "../../.."}),
        ("a.zip", zipped, {"../outside.txt": b"x"}),
        ("a.zip", zipped, {"..\\outside.txt": b"x"}),
    ],
)
def test_a_member_that_points_outside_is_refused(server, tmp_path, name, pack, member):
    with pytest.raises(InputError, match="outside"):
        served(server, "/a", pack({"t.csv": CONTENT, **member}), archive=name).fetch()
    assert leftovers(tmp_path) == []


def test_an_archive_past_the_size_limit_is_refused(server, empty_cache, monkeypatch):
    monkeypatch.setattr(downloads, "MAX_UNPACKED_BYTES", len(CONTENT) - 1)
    with pytest.raises(InputError, match="unpacks to more than"):
        served(server, "/a", tar({"t.csv": CONTENT}), archive="a.tar.gz").fetch()
    assert leftovers(empty_cache) == []


def test_files_of_one_package_share_a_download_that_needs_no_asking(server, monkeypatch):
    archive = tar({"p-1/files/a.csv": b"a", "p-1/files/b.csv": b"b", "p-1/setup.py": b"raise"})
    server.files |= {"/simple/p/": b'<a href="/p-1.tar.gz">p-1.tar.gz</a>', "/p-1.tar.gz": archive}
    monkeypatch.setenv("PIP_INDEX_URL", server.url + "/simple/")
    first = PackageFile(
        name="p",
        file="a.csv",
        project="p",
        archive="p-1.tar.gz",
        expected=f"sha256:{hashlib.sha256(archive).hexdigest()}",
        members=("files/a.csv", "files/b.csv"),
    )
    assert first.path().read_bytes() == b"a"
    assert replace(first, file="b.csv").path().read_bytes() == b"b"
    assert server.requests.count("/p-1.tar.gz") == 1
    assert sorted(file.name for file in first.path().parent.iterdir()) == ["a.csv", "b.csv"]


def test_the_data_folder_comes_first_and_is_only_read(server, tmp_path, monkeypatch):
    (data := tmp_path / "data" / "set").mkdir(parents=True)
    (data / "t.csv").write_bytes(b"mine")
    data.chmod(0o555)
    monkeypatch.setenv("GIBENCH_DATA", str(data.parent))
    assert served(server, "/t.csv", CONTENT).fetch().read_bytes() == b"mine"
    assert served(server, "/u.csv", CONTENT, file="u.csv").fetch().read_bytes() == CONTENT
    assert [file.name for file in data.iterdir()] == ["t.csv"]


def test_an_asset_that_cannot_be_downloaded_says_how_to_get_it(empty_cache):
    with pytest.raises(Unavailable, match=r"ask its authors; save it as \$GIBENCH_DATA/x/y"):
        Asset(name="x", file="y", how="ask its authors").path()


def test_the_remembered_checksum_of_a_large_file_follows_its_content(tmp_path, empty_cache):
    weights = tmp_path / "weights"
    for filler in (b"a", b"b"):
        weights.write_bytes(content := filler * (33 << 20))
        assert checksum(weights) == checksum(weights) == hashlib.sha256(content).hexdigest()
