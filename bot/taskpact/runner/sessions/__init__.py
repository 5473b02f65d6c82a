"""Agent sessions: the implementer, the planner, the reviewer and the other phases."""
