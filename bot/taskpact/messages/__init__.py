"""Every word on a forge. Text from users, agents and commands stays text here."""
