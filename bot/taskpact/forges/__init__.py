"""The forges, behind the small protocol in `protocol`."""
