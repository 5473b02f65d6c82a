"""The loop: observe the forge, record, dispatch runs, and publish."""
