import pytest

from tests.hw.in_guest import CHECKS
from tests.rigs.kernel import run_in_guest


@pytest.fixture(scope="module")
def console(tmp_path_factory):
    return run_in_guest("tests.hw.in_guest", tmp_path_factory.mktemp("guest"))


@pytest.mark.parametrize("check", [check.__name__ for check in CHECKS])
def test_against_a_real_kernel(console, check):
    assert f"passed {check} " in console, console
