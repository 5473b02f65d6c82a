"""The App's key, its installation tokens and what they may do."""

import secrets
import time
from dataclasses import dataclass
from functools import cache

import jwt
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa

from tests.support.github import shapes
from tests.support.github.state import Rejected, not_found

LEVELS = {None: 0, "read": 1, "write": 2}


@cache
def private_key():
    return rsa.generate_private_key(public_exponent=65537, key_size=2048)


def pem():
    return (
        private_key()
        .private_bytes(
            serialization.Encoding.PEM,
            serialization.PrivateFormat.TraditionalOpenSSL,
            serialization.NoEncryption(),
        )
        .decode()
    )


def covers(granted, wanted):
    return all(LEVELS[granted.get(name)] >= LEVELS[level] for name, level in wanted.items())


@dataclass
class Token:
    repo_ids: list[int]
    permissions: dict
    expires_at: int
    installation: int
    works_at: float

    def reaches(self, repo):
        return repo.id in self.repo_ids and repo.installation is not None

    def require(self, **wanted):
        if not covers(self.permissions, wanted):
            needed = {"X-Accepted-GitHub-Permissions": ",".join(map("=".join, wanted.items()))}
            raise Rejected(403, "Resource not accessible by integration", headers=needed)


def check_jwt(hub, bearer):
    """Against the real time, which is what a client signs with, wherever the hub's clock is."""
    try:
        options = {"require": ["exp", "iat", "iss"]}
        claims = jwt.decode(bearer, private_key().public_key(), ["RS256"], options=options)
    except jwt.PyJWTError:
        raise Rejected(401, "A JSON web token could not be decoded") from None
    if claims["iss"] != str(hub.app_id) or claims["exp"] > time.time() + 600:
        raise Rejected(401, "The JSON web token's claims are not acceptable")


def check_token(hub, bearer):
    token = hub.tokens.get(bearer)
    if token is None or token.expires_at <= hub.clock():
        raise Rejected(401, "Bad credentials")
    if hub.clock() < token.works_at:
        raise Rejected(hub.early_status, "The token has not reached this server")
    return token


def mint(hub, installation, repository_ids=None, permissions=None):
    reachable = [repo.id for repo in hub.repos if repo.installation == installation]
    if not reachable:
        raise not_found()
    if installation in hub.suspended:
        raise Rejected(403, "This installation has been suspended")
    if not set(repository_ids or []) <= set(reachable):
        raise Rejected(422, "There is at least one repository that is not accessible.")
    if not covers(hub.permissions, permissions or {}):
        raise Rejected(422, "The permissions requested are not granted to this installation.")
    granted = {"metadata": "read"} | (permissions or hub.permissions)
    secret = f"ghs_{hub.app_id}_" + ".".join(secrets.token_urlsafe(125) for _ in range(3))
    token = hub.tokens[secret] = Token(
        repository_ids or reachable,
        granted,
        hub.now() + 3600,
        installation,
        hub.clock() + hub.token_lag,
    )
    return {"token": secret, "expires_at": shapes.when(token.expires_at), "permissions": granted}
