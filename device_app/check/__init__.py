"""Checks that a translation keeps what matters most of its source, whatever produced it."""

from device_app.check.form import in_wrong_script
from device_app.check.translation import check_free_translation, check_translation, meanings_differ

__all__ = ["check_free_translation", "check_translation", "in_wrong_script", "meanings_differ"]
