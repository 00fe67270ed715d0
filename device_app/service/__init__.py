"""The systemd service that runs the kiosk."""
