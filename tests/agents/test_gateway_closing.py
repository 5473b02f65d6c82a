import asyncio
import signal

import httpx2
import pytest

from taskpact.agents.external.gateway import open_gateway


async def post(gateway):
    transport = httpx2.AsyncHTTPTransport(uds=str(gateway.socket))
    async with httpx2.AsyncClient(transport=transport) as client:
        return await client.post("http://gateway/v1/messages", json={})


async def test_closing_ends_a_request_that_waits_and_signals_were_left_alone(caplog):
    before = signal.getsignal(signal.SIGTERM)
    async with open_gateway() as gateway:
        asking = asyncio.create_task(post(gateway))
        await gateway.next()
        assert signal.getsignal(signal.SIGTERM) is before
    assert ((await asking).status_code, caplog.text) == (503, "")


async def test_a_reply_that_closing_cuts_short_does_not_look_whole():
    async with open_gateway() as gateway:
        asking = asyncio.create_task(post(gateway))
        exchange = await gateway.next()
        await exchange.begin()
        await exchange.write(b"half")
    with pytest.raises(httpx2.RemoteProtocolError):
        await asking
