"""The one error that the hardware layer raises."""


class HardwareError(OSError):
    """A device cannot be used. The message is one line that says why, and what to do."""
