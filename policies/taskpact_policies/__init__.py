"""What is allowed. Pure: no I/O and no clock."""
