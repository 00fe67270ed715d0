"""Argument types that several commands share."""

import argparse
import contextlib


def share(text: str) -> float:
    with contextlib.suppress(ValueError):
        if 0 <= (value := float(text)) <= 1:
            return value
    raise argparse.ArgumentTypeError(f"'{text}' is not a number from 0 to 1")
