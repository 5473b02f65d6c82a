"""What came in: signatures, and payloads read as hints."""
