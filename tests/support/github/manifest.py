"""Registering an App from a manifest."""

import secrets
from urllib.parse import urlencode, urlsplit

from tests.support.github import auth
from tests.support.github.state import invalid, not_found

KEYS = {
    "name", "url", "description", "public", "hook_attributes", "redirect_url", "callback_urls",
    "setup_url", "setup_on_update", "request_oauth_on_install", "default_events",
    "default_permissions",
}  # fmt: skip

EVENT_NEEDS = {
    "check_run": "checks",
    "check_suite": "checks",
    "issue_comment": "issues",
    "issues": "issues",
    "merge_group": "merge_queues",
    "pull_request": "pull_requests",
    "pull_request_review": "pull_requests",
    "push": "contents",
    "repository": "metadata",
    "status": "statuses",
}


def submit(hub, manifest, state):
    """The owner has pressed "Create GitHub App". Returns where their browser goes."""
    if "url" not in manifest or not manifest.keys() <= KEYS or len(manifest.get("name", "")) > 34:
        raise invalid("The manifest is invalid")
    for event in manifest.get("default_events", []):
        if EVENT_NEEDS.get(event) not in manifest["default_permissions"]:
            raise invalid(f"Default events unsupported: {event}")
    hook = manifest.get("hook_attributes", {}).get("url", "")
    if manifest.get("default_events") and not hook:
        raise invalid("Hook url cannot be blank")
    if urlsplit(hook).hostname in ("localhost", "127.0.0.1"):
        raise invalid("Hook url is not supported because it isn't reachable")
    code = secrets.token_hex(20)
    hub.manifests[code] = manifest
    return f"{manifest['redirect_url']}?{urlencode({'code': code, 'state': state})}"


def convert(hub, code):
    if (manifest := hub.manifests.pop(code, None)) is None:
        raise not_found()
    hub.has_webhook, hub.events = "hook_attributes" in manifest, manifest.get("default_events", [])
    return {
        "id": hub.app_id,
        "slug": hub.slug,
        "html_url": f"{hub.url}/apps/{hub.slug}",
        "pem": auth.pem(),
        "webhook_secret": hub.webhook_secret if hub.has_webhook else None,
        "client_secret": "unused-client-secret",
    }
