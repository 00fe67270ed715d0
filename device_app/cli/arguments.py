"""Argument types that several commands share."""

import argparse
import contextlib
from collections.abc import Callable


def within(least: float, most: float) -> Callable[[str], float]:
    def number(text: str) -> float:
        with contextlib.suppress(ValueError):
            if least <= (value := float(text)) <= most:
                return value
        raise argparse.ArgumentTypeError(f"'{text}' is not a number from {least} to {most}")

    return number


share = within(0, 1)
