"""The one downloader, and the only code that touches the network."""

import os
import threading
from collections.abc import Callable
from concurrent.futures import Future
from http import HTTPStatus
from pathlib import Path
from urllib.parse import urlsplit

import requests

from device_app.errors import PackError
from device_app.packs.files import MEGABYTE, require_space

HUB = "https://huggingface.co/"
PATIENCE_S = 10.0
MAX_FILE_BYTES = 8_000 * MEGABYTE
_CHUNK_BYTES = 1 << 16
_FRUITLESS_TRIES = 3

OnProgress = Callable[[int, int | None], None]
"""Takes the bytes so far and the total."""


class UnavailableError(PackError):
    """One model cannot be had or cannot be used; the next candidate may do. The message is a clause."""


class WrongFileError(UnavailableError):
    """What arrived is not the file that the manifest describes."""


class Downloader:
    def __init__(self, patience_s: float | None = None) -> None:
        self._patience_s = patience_s
        self._unreachable: dict[str, str] = {}

    def download(self, url: str, target: Path, size: int | None, on_progress: OnProgress) -> None:
        """Completes `target`, going on from whatever it already holds."""
        patience_s = self._patience_s or PATIENCE_S
        if url.startswith(HUB):
            url = f"{(os.environ.get('HF_ENDPOINT') or HUB).rstrip('/')}/{url.removeprefix(HUB)}"
            if not self._patience_s and (seconds := os.environ.get("HF_HUB_DOWNLOAD_TIMEOUT", "")).isdecimal():
                patience_s = max(patience_s, int(seconds))
        target.touch()
        furthest, tries = target.stat().st_size, 0
        while (have := target.stat().st_size) != size:
            if have > furthest:
                furthest, tries = have, 0
            if (tries := tries + 1) > _FRUITLESS_TRIES:
                raise UnavailableError(f"{_host(url)} keeps breaking off; run `setup` again to resume")
            with self._request(url, have, patience_s) as response:
                if _receive(response, target, size, on_progress):
                    return

    def _request(self, url: str, start: int, patience_s: float) -> requests.Response:
        host = _host(url)
        if host in self._unreachable:
            raise UnavailableError(self._unreachable[host])
        headers = {"Accept-Encoding": "identity"} | ({"Range": f"bytes={start}-"} if start else {})
        answer: Future[requests.Response] = Future()

        def ask() -> None:
            try:
                answer.set_result(requests.get(url, headers=headers, stream=True, timeout=(patience_s / 3, patience_s)))
            except Exception as error:
                answer.set_exception(error)

        # A socket's time limit covers neither the name look-up nor a host's dozen addresses tried in turn.
        threading.Thread(target=ask, daemon=True).start()
        try:
            return answer.result(patience_s)
        except requests.exceptions.SSLError:
            problem = "has a certificate that is not trusted (check the clock and any proxy)"
        except (TimeoutError, requests.Timeout):
            problem = f"gave no answer in {patience_s:g} s"
        except (OSError, ValueError):
            problem = "cannot be reached"
        self._unreachable[host] = f"{host} {problem}"
        raise UnavailableError(self._unreachable[host])


def _host(url: str) -> str:
    return urlsplit(url).netloc.rpartition("@")[2]


def _receive(response: requests.Response, target: Path, size: int | None, on_progress: OnProgress) -> bool:
    """False if the transfer broke off."""
    host, have = _host(response.url), target.stat().st_size
    if response.status_code == HTTPStatus.OK:
        have = 0
    elif response.status_code not in (HTTPStatus.PARTIAL_CONTENT, HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE):
        raise UnavailableError(f"{host} answered {response.status_code} {response.reason}")
    elif not response.headers.get("Content-Range", "").startswith(f"bytes {have}-"):
        target.write_bytes(b"")
        return False
    length = response.headers.get("Content-Length", "")
    total = have + int(length) if length.isdecimal() else size
    # Before anything is written, so that a hotel's log-in page cannot wipe out most of a download.
    if size is not None and total != size:
        raise WrongFileError(f"{host} offers {total} bytes, not {size}")
    require_space(target.parent, (total or 0) - target.stat().st_size)
    with target.open("ab" if have else "wb") as file:
        try:
            for chunk in response.iter_content(_CHUNK_BYTES):
                if (have := have + len(chunk)) > (size or MAX_FILE_BYTES):
                    raise WrongFileError(f"{host} sends more than {size or MAX_FILE_BYTES} bytes")
                file.write(chunk)
                on_progress(have, total)
        except requests.RequestException:
            return False
    return total is None or have == total
