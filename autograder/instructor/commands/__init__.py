"""The commands that take a submission through several packages."""
