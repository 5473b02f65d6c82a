"""Roles, their tools, and the supervisor that every agent works under."""
