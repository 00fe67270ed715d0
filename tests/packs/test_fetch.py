import gzip
import hashlib
import io
import random
import socket
import zipfile

import pytest

from device_app.packs.download import Downloader, UnavailableError
from device_app.packs.fetch import Fetcher
from device_app.packs.manifest import Candidate, RemoteFile
from device_app.packs.report import Reporter

CONTENT = random.Random(0).randbytes(500_000)
PINS = {"bytes": len(CONTENT), "sha256": hashlib.sha256(CONTENT).hexdigest()}
HUB_URL = "https://huggingface.co/maker/model/resolve/main/voices/weights.bin"


@pytest.fixture
def by_hand(tmp_path):
    (tmp_path / "by hand" / "deeper").mkdir(parents=True)
    return tmp_path / "by hand"


@pytest.fixture
def fetch(tmp_path, server, by_hand):
    def fetch(url, pins=PINS, untried=False, downloader=None):
        target = tmp_path / "target"
        target.mkdir(exist_ok=True)
        fetcher = Fetcher(tmp_path / "downloads", downloader or Downloader(30), by_hand, Reporter())
        fetcher.fetch(Candidate("model", "any", "MIT", files=(RemoteFile(url, **pins),), untried=untried), target)
        return {path.relative_to(target).as_posix(): path.read_bytes() for path in target.rglob("*") if path.is_file()}

    return fetch


def interrupt(fetch, server, url):
    """Leaves the first two chunks on disk."""
    server.cut_after, server.ranges = 1 << 17, False
    with pytest.raises(UnavailableError, match="keeps breaking off"):
        fetch(url)
    server.cut_after, server.ranges = None, True
    server.requests.clear()


def test_a_line_that_keeps_dropping_still_delivers(fetch, server):
    server.cut_after = 1 << 16
    assert fetch(server.offer("weights.bin", CONTENT)) == {"weights.bin": CONTENT}
    assert [start for _, start in server.requests] == list(range(0, len(CONTENT), 1 << 16))


@pytest.mark.parametrize(("ranges", "start"), [(True, 1 << 17), (False, 0)])
def test_the_next_run_resumes_where_the_host_can(fetch, server, ranges, start):
    url = server.offer("weights.bin", CONTENT)
    interrupt(fetch, server, url)
    server.ranges = ranges
    assert fetch(url) == {"weights.bin": CONTENT}
    assert server.requests == [("/weights.bin", start)]


def test_a_spoilt_beginning_is_fetched_again(fetch, server):
    url = server.offer("weights.bin", CONTENT[::-1])
    interrupt(fetch, server, url)
    assert fetch(server.offer("weights.bin", CONTENT)) == {"weights.bin": CONTENT}


def test_a_login_page_costs_nothing_of_what_has_arrived(fetch, server):
    url = server.offer("weights.bin", CONTENT)
    interrupt(fetch, server, url)
    server.ranges = False
    with pytest.raises(UnavailableError, match="offers 13 bytes"):
        fetch(server.offer("weights.bin", b"<p>Log in</p>"))
    server.ranges = True
    fetch(server.offer("weights.bin", CONTENT))
    assert server.requests[-1][1] == 1 << 17


@pytest.mark.parametrize("pins", [PINS, {"md5": hashlib.md5(CONTENT).hexdigest()}])
def test_a_wrong_checksum_names_the_file_and_the_way_out(fetch, server, pins):
    with pytest.raises(UnavailableError, match=r"weights\.bin does not have the listed checksum.*setup --from"):
        fetch(server.offer("weights.bin", CONTENT[::-1]), pins)
    assert fetch(server.offer("weights.bin", CONTENT), pins) == {"weights.bin": CONTENT}


def test_a_missing_file_does_not_write_off_its_host(fetch, server):
    downloader = Downloader(30)
    with pytest.raises(UnavailableError, match="404"):
        fetch(f"{server.url}/gone.bin", downloader=downloader)
    assert fetch(server.offer("weights.bin", CONTENT), downloader=downloader)


def test_a_host_that_refuses(fetch):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        with pytest.raises(UnavailableError, match="cannot be reached"):
            fetch(f"http://127.0.0.1:{closed.getsockname()[1]}/weights.bin")


def test_a_silent_host_is_waited_for_only_once(fetch):
    downloader = Downloader(0.3)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        for name in ("one.bin", "two.bin"):
            with pytest.raises(UnavailableError, match=r"no answer in 0\.3 s"):
                fetch(f"http://127.0.0.1:{silent.getsockname()[1]}/{name}", downloader=downloader)
        silent.accept()[0].close()
        silent.setblocking(False)
        with pytest.raises(BlockingIOError):
            silent.accept()


@pytest.mark.parametrize("served", [gzip.compress(CONTENT), CONTENT], ids=["packed", "unpacked by the host"])
def test_gzip_is_checked_after_unpacking(fetch, server, served):
    server.cut_after = 1 << 18
    assert fetch(server.offer("weights.bin.gz", served)) == {"weights.bin": CONTENT}


def test_a_zip_loses_its_wrapping_folder(fetch, server):
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        archive.mkdir("model-1.0")
        archive.writestr("model-1.0/am/final.mdl", "weights")
    assert fetch(server.offer("model-1.0.zip", content.getvalue()), {}) == {"am/final.mdl": b"weights"}


@pytest.mark.parametrize(("cached", "downloads"), [(CONTENT, 0), (CONTENT[::-1], 1)], ids=["intact", "damaged"])
def test_the_hub_is_found_at_its_endpoint_or_in_its_cache(fetch, server, tmp_path, cached, downloads):
    server.offer(HUB_URL.removeprefix("https://huggingface.co/"), CONTENT)
    copy = tmp_path / "hub/models--maker--model/snapshots/abc/voices/weights.bin"
    copy.parent.mkdir(parents=True)
    copy.write_bytes(cached)
    assert fetch(HUB_URL) == {"weights.bin": CONTENT}
    assert (len(server.requests), copy.read_bytes()) == (downloads, cached)


def test_a_file_that_a_browser_renamed_is_found_by_its_checksum(fetch, server, by_hand):
    (by_hand / "weights.bin").write_bytes(b"another model's")
    (by_hand / "deeper" / "weights (1).bin").write_bytes(CONTENT)
    assert fetch(f"{server.url}/weights.bin") == {"weights.bin": CONTENT}
    assert not server.requests


def test_only_a_second_hand_checksum_yields_to_the_users_own_file(fetch, server, by_hand, capsys):
    (by_hand / "weights.bin").write_bytes(b"newer")
    url = server.offer("weights.bin", CONTENT)
    assert fetch(url) == {"weights.bin": CONTENT}
    assert fetch(url, untried=True) == {"weights.bin": b"newer"}
    assert "does not have the listed checksum" in capsys.readouterr().err


@pytest.mark.parametrize("folder", ["model-1.0", "model-1.0/model-1.0"], ids=["by macOS", "by Windows"])
def test_a_zip_that_was_unpacked_already(fetch, server, by_hand, folder):
    (by_hand / folder / "am").mkdir(parents=True)
    (by_hand / folder / "am" / "final.mdl").write_bytes(b"weights")
    assert fetch(f"{server.url}/model-1.0.zip", untried=True) == {"am/final.mdl": b"weights"}
