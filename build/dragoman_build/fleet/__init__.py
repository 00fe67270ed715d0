"""One kit on a USB stick that installs or upgrades devices with no network."""
