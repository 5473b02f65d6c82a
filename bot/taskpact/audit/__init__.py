"""The audit of roles and skills: its rules, and a model as critic."""
