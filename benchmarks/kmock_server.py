"""Serves kmock's Kubernetes emulator on loopback and prints its URL. It speaks plain HTTP only."""

import asyncio

import kmock


async def serve() -> None:
    async with kmock.KubernetesEmulator() as emulator, kmock.Server(emulator) as server:
        print(str(server.url).rstrip("/"), flush=True)
        await asyncio.Event().wait()


if __name__ == "__main__":
    asyncio.run(serve())
