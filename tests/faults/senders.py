"""Senders that keep working through every door of the floor, and write down each answer."""

import asyncio
import json
import random
from contextlib import suppress
from uuid import uuid4

import aiohttp
import nats

from floor_contract.addresses import API_PREFIX, MESSAGES_PATH, SUBJECT
from tests.support.waiting import until

DOORS = ("message", "bulk", "nats")
_PACE_SECONDS = 0.04
_HANG_SECONDS = 90


async def _ignore(_error):
    pass


async def connect_bus(urls):
    return await nats.connect(
        urls, max_reconnect_attempts=-1, reconnect_time_wait=0.1, error_cb=_ignore
    )


class Senders:
    """Each sends a batch again until it is acknowledged, as the emitter does."""

    def __init__(self, ledger, urls, nats_urls, seed, headers=None):
        self.ledger = ledger
        self._urls, self._nats_urls, self._seed, self._headers = urls, nats_urls, seed, headers
        self._tasks = []
        self._stopping = False

    async def __aenter__(self):
        self.http = aiohttp.ClientSession(
            headers=self._headers, timeout=aiohttp.ClientTimeout(total=_HANG_SECONDS)
        )
        self.bus = await connect_bus(self._nats_urls)
        return self

    async def __aexit__(self, *_):
        # The NATS client can swallow a cancellation, so each task is cancelled until it has ended.
        while running := [task for task in self._tasks if task.cancel()]:
            await asyncio.wait(running, timeout=1)
        await asyncio.gather(*self._tasks, return_exceptions=True)
        await self.http.close()
        with suppress(nats.errors.Error, OSError):
            await self.bus.close()

    def start(self, doors=DOORS):
        self._stopping = False
        work = [self._keep_sending(door) for door in doors]
        work += [self._keep_reading(), *map(self._keep_witnessing, self._urls[1:])]
        self._tasks = [asyncio.create_task(job) for job in work]

    async def stop(self):
        """Returns once all that was begun is acknowledged."""
        self._stopping = True
        await until(lambda: all(task.done() for task in self._tasks), "the last acknowledgements")
        for task in self._tasks:
            task.result()

    async def hear(self, *answers, times=2):
        """Waits until each (door, answer) has been given afresh."""
        heard = self.ledger.answers
        before = heard.copy()
        try:
            await until(lambda: all(heard[a] >= before[a] + times for a in answers), answers)
        except AssertionError as error:
            raise AssertionError(f"{error}; heard only {dict(heard - before)}") from None

    async def all_is_well(self):
        await self.hear(("message", 200), ("bulk", 200), ("nats", "ack"))

    async def deliver(self, door, items):
        # With an id, the stream drops a repeat, so that counts over NATS are never in doubt.
        message_id = uuid4().hex
        while True:
            if door == "nats":
                answer = await self._publish(items, message_id)
            else:
                answer = await self._post(door, items)
            self.ledger.answers[door, answer] += 1
            if answer in ("ack", 200, 202, 422):
                return answer
            await asyncio.sleep(5 * _PACE_SECONDS)

    async def _keep_sending(self, door):
        rng = random.Random(f"{self._seed} {door} {len(self.ledger.made)}")
        while not self._stopping:
            size = 1 if door == "message" else rng.choice([1, 3, 12])
            await self.deliver(door, [self.ledger.draw(rng) for _ in range(size)])
            await asyncio.sleep(_PACE_SECONDS)

    async def _keep_reading(self):
        while not self._stopping:
            promised = len(set(self.ledger.visible))
            with suppress(aiohttp.ClientError):
                async with self.http.get(f"{self._urls[0]}{API_PREFIX}/tools") as reply:
                    if reply.status == 200 and "Granite-Floor-Lag" not in reply.headers:
                        shown = sum(row["total"] for row in (await reply.json())["tools_summary"])
                        self._expect(shown >= promised, f"{promised} got 200; {shown} are shown")
                    self._expect(reply.status in (200, 503), f"a read got {reply.status}")
                    self.ledger.answers["read", reply.status] += 1
            await asyncio.sleep(5 * _PACE_SECONDS)

    async def _keep_witnessing(self, url):
        """What one process has answered with 200, every other must show, or say that it cannot."""
        while not self._stopping:
            promised = len(set(self.ledger.visible))
            with suppress(aiohttp.ClientError, TimeoutError):
                async with asyncio.timeout(5), self.http.get(f"{url}{API_PREFIX}/health") as reply:
                    health = await reply.json()
                if health["database"]["connected"] and not health["projections"]["lag"]:
                    shown = health["events_total"]
                    self._expect(shown >= promised, f"elsewhere: {shown} shown of {promised}")
                    self.ledger.answers["witness", reply.status] += 1
            await asyncio.sleep(5 * _PACE_SECONDS)

    async def _publish(self, items, message_id):
        body = "\n".join(item.text for item in items).encode()
        try:
            await self.bus.jetstream().publish(
                SUBJECT, body, timeout=2, headers={"Nats-Msg-Id": message_id}
            )
        except nats.js.errors.APIError:
            return "refused"
        except (nats.errors.Error, TimeoutError):
            return "silence"
        self.ledger.acknowledge(items)
        return "ack"

    async def _post(self, door, items):
        if door == "message":
            path, body = MESSAGES_PATH, json.dumps({"to": "@floor", "content": items[0].text})
        else:
            path, body = f"{API_PREFIX}/events", "\n".join(item.text for item in items)
        try:
            async with self.http.post(self._urls[0] + path, data=body) as reply:
                await reply.read()
        except aiohttp.ClientConnectorError:
            return "closed"
        except aiohttp.ClientError:
            self.ledger.doubt(items)
            return "silence"
        if reply.status == 503:
            self._expect("Retry-After" in reply.headers, "a 503 came without Retry-After")
            self.ledger.doubt(items)
        elif reply.status in (200, 202, 422):
            bad = any(item.counter == "reject" for item in items)
            self._expect(bad == (reply.status == 422), f"{reply.status} for {body}")
            self.ledger.acknowledge(items, visible=reply.status == 200)
        else:
            self._expect(False, f"a POST got {reply.status}")
        return reply.status

    def _expect(self, held, otherwise):
        if not held:
            self.ledger.broken_promises.append(otherwise)
