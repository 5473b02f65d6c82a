"""Taskpact: what acts. The command line is the public interface; see docs/design.md."""
