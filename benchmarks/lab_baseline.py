"""The least that a lab's server could do: commit a row for each message, and echo it.

As a program it reads a database URL, and serves on a free port until its input closes.
"""

import asyncio
import random
import subprocess
import sys
import time

from sqlalchemy import create_engine, text
from websockets.client import connect
from websockets.server import WebSocketServerProtocol, serve

_MESSAGE = '{"type": "choose", "choice": "A", "belief": null, "supergame": 1, "round": 1}'


def echo_times(url: str, clients: int, think: tuple[float, float], seconds: float) -> list[float]:
    """Reply times in ms, with the server in a process of its own as the lab's is."""
    command = [sys.executable, "-m", "benchmarks.lab_baseline"]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as echo:
        assert echo.stdin and echo.stdout
        print(url, file=echo.stdin, flush=True)
        return asyncio.run(_ask(echo.stdout.readline().strip(), clients, think, seconds))


async def _ask(
    address: str, clients: int, think: tuple[float, float], seconds: float
) -> list[float]:
    times: list[float] = []

    async def client() -> None:
        await asyncio.sleep(random.uniform(0, think[1]))
        async with connect(address, open_timeout=60) as socket:
            until = time.monotonic() + seconds
            while time.monotonic() < until:
                await asyncio.sleep(random.uniform(*think))
                start = time.monotonic()
                await socket.send(_MESSAGE)
                await socket.recv()
                times.append(1000 * (time.monotonic() - start))

    await asyncio.gather(*(client() for _ in range(clients)))
    return times


async def _serve(url: str) -> None:
    database = create_engine(url).connect()
    if url.startswith("sqlite"):
        database.execute("PRAGMA journal_mode=WAL")
    database.execute("CREATE TABLE message (text TEXT)")

    async def echo(socket: WebSocketServerProtocol) -> None:
        async for message in socket:
            database.execute(text("INSERT INTO message VALUES (:text)"), text=message)
            await socket.send(message)

    async with serve(echo, "127.0.0.1", 0, backlog=2048) as server:
        print(f"ws://127.0.0.1:{next(iter(server.sockets or ())).getsockname()[1]}", flush=True)
        await asyncio.to_thread(sys.stdin.read)


if __name__ == "__main__":
    asyncio.run(_serve(input()))
