"""Signed deliveries, sent in order from one thread and, as on GitHub, never retried."""

import hashlib
import hmac
import json
import queue
import threading
import uuid
from dataclasses import dataclass, field

import httpx


@dataclass
class Delivery:
    event: str
    payload: dict = field(repr=False)
    guid: str = field(default_factory=lambda: str(uuid.uuid4()))
    status: int | None = None  # None: dropped, unanswered or still on its way


class Webhooks:
    def __init__(self, hub):
        self._hub = hub
        self._queue = queue.Queue()
        self._thread = threading.Thread(target=self._work, daemon=True)

    def __enter__(self):
        self._thread.start()

    def __exit__(self, *_):
        self._hub.webhook_url = None
        self._queue.put(None)
        self._thread.join()

    def send(self, event, payload):
        if event in self._hub.events or event.startswith("installation"):
            self.deliver(Delivery(event, payload))

    def deliver(self, delivery):
        self._hub.deliveries.append(delivery)
        if self._hub.webhook_url and not self._hub.drop_webhooks:
            self._queue.put(delivery)

    def flush(self):
        self._queue.join()

    def _work(self):
        with httpx.Client(timeout=10, trust_env=False, verify=False) as client:  # plain HTTP only
            while delivery := self._queue.get():
                try:
                    if url := self._hub.webhook_url:
                        delivery.status = self._post(client, url, delivery).status_code
                except httpx.HTTPError:
                    pass
                finally:
                    self._queue.task_done()

    def _post(self, client, url, delivery):
        body = json.dumps(delivery.payload).encode()
        signature = hmac.new(self._hub.webhook_secret.encode(), body, hashlib.sha256).hexdigest()
        headers = {
            "Content-Type": "application/json",
            "X-GitHub-Event": delivery.event,
            "X-GitHub-Delivery": delivery.guid,
            "X-Hub-Signature-256": f"sha256={signature}",
        }
        return client.post(url, content=body, headers=headers)
