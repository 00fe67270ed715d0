"""Where the tests keep downloads between runs."""

import os
from pathlib import Path

import platformdirs

CACHE = Path(os.environ.get("DRAGOMAN_TEST_CACHE") or platformdirs.user_cache_path("dragoman-tests", False))
