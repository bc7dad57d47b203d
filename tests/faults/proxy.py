"""A loopback TCP proxy that can go silent, as a firewall does that has forgotten its connections."""

import asyncio
from contextlib import suppress
from functools import partial


class Proxy:
    def __init__(self, target_ports):
        self._target_ports = target_ports
        self._silent = False
        self._connections = set()
        self._forgotten = set()

    async def __aenter__(self):
        self._servers = {
            target: await asyncio.start_server(partial(self._serve, target), "127.0.0.1", 0)
            for target in self._target_ports
        }
        self.ports = {target: server.sockets[0].getsockname()[1] for target, server in self._servers.items()}
        return self

    async def __aexit__(self, *exception):
        for server in self._servers.values():
            server.close()
        for connection in self._connections:
            connection.cancel()
        await asyncio.gather(*self._connections, return_exceptions=True)

    def go_silent(self):
        """No byte passes, and neither end learns that the other has closed."""
        self._silent = True
        self._forgotten |= self._connections

    def recover(self):
        """For new connections only. The others stay silent for good."""
        self._silent = False

    async def _serve(self, target_port, client_reader, client):
        connection = asyncio.current_task()
        self._connections.add(connection)
        if self._silent:
            self._forgotten.add(connection)
        ends = [client]
        with suppress(OSError, asyncio.CancelledError):
            server_reader, server = await asyncio.open_connection("127.0.0.1", target_port)
            ends.append(server)
            await asyncio.gather(
                self._copy(client_reader, server, connection), self._copy(server_reader, client, connection)
            )
        for end in ends:
            end.close()
        self._connections.discard(connection)
        self._forgotten.discard(connection)

    async def _copy(self, reader, writer, connection):
        with suppress(OSError):
            while data := await reader.read(1 << 16):
                if connection not in self._forgotten:
                    writer.write(data)
                    await writer.drain()
        if connection not in self._forgotten:
            writer.close()
