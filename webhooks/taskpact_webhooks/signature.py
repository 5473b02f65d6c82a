"""Whether a delivery comes from someone who knows the secret."""

import hmac
import re

_FORM = re.compile(r"sha256=[0-9a-f]{64}")


def well_formed(signature: str) -> bool:
    """Lets a request without a plausible signature be refused before its body is read."""
    return _FORM.fullmatch(signature) is not None


def sign(secret: str, body: bytes) -> str:
    return "sha256=" + hmac.digest(secret.encode(), body, "sha256").hex()


def verify(secret: str, body: bytes, signature: str) -> bool:
    return well_formed(signature) and hmac.compare_digest(sign(secret, body), signature)
