"""The addresses at which other devices on the network reach this computer."""

import contextlib
import ipaddress
import socket
import struct
import sys

# The ioctl that asks for an interface's IPv4 address. Both systems put it at byte 20 of the request.
_SIOCGIFADDR = 0xC0206921 if sys.platform == "darwin" else 0x8915


def network_addresses() -> list[str]:
    found = []
    if sys.platform == "win32":
        with contextlib.suppress(OSError):
            found = socket.gethostbyname_ex(socket.gethostname())[2]
    else:
        # The computer's name often stands only for loopback on Linux, and for nothing on a Mac with sharing off.
        import fcntl

        for _, name in socket.if_nameindex():
            with socket.socket(type=socket.SOCK_DGRAM) as probe, contextlib.suppress(OSError):
                answer = fcntl.ioctl(probe, _SIOCGIFADDR, struct.pack("256s", name.encode()))
                found.append(socket.inet_ntoa(answer[20:24]))
    return [address for address in found if not ipaddress.ip_address(address).is_loopback]
