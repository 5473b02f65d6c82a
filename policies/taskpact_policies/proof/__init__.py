"""The rules of the proof gate: that the tests which passed were meant, and needed the change."""
