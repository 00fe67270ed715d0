"""One module for each `dragoman-build` command."""
