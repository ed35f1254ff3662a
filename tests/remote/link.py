"""link.py PORT [BYTES_A_SECOND]: an ssh ProxyCommand to a server on loopback.

The link stands still while ./link-held exists, and breaks once ./link-cut does.
"""
import os
import select
import socket
import sys
import time

STEP = 0.01


def main():
    server = socket.create_connection(("127.0.0.1", int(sys.argv[1])))
    server.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    rate = int(sys.argv[2]) if len(sys.argv) > 2 else 1 << 40
    piece = min(int(rate * STEP), 1 << 16)
    while not os.path.exists("link-cut"):
        if os.path.exists("link-held"):
            time.sleep(STEP)
            continue
        for source in select.select([0, server], [], [], STEP)[0]:
            data = os.read(0, piece) if source == 0 else server.recv(piece)
            if not data:
                return
            if source == 0:
                server.sendall(data)
            else:
                sys.stdout.buffer.write(data)
                sys.stdout.buffer.flush()
            time.sleep(len(data) / rate)


main()
