"""Serves kmock's Kubernetes emulator on loopback and prints its URL. It speaks plain HTTP only."""

import asyncio
from typing import Any

import kmock


class Forgetful(kmock.KubernetesEmulator):
    """kmock slows down steeply with every request that it remembers. This shows it at its best."""

    async def __call__(self, request: Any) -> Any:
        response = await super().__call__(request)
        if request.method == "DELETE":
            self.objects.clear()
            self._requests.clear()
        return response


async def serve() -> None:
    async with Forgetful() as emulator, kmock.Server(emulator) as server:
        print(str(server.url).rstrip("/"), flush=True)
        await asyncio.Event().wait()


if __name__ == "__main__":
    asyncio.run(serve())
