"""Stores each number that it is sent in a shared memory map, and never syncs it.

A write to a page that is already dirty changes neither the size nor the times of the file.
"""

import mmap
import os
import signal
import socketserver
import struct
import sys

SLOT = struct.Struct("=Q")


class Store(socketserver.StreamRequestHandler):
    timeout = 1

    def handle(self) -> None:
        if line := self.rfile.readline():
            SLOT.pack_into(ledger, int(line) * SLOT.size, int(line))
            self.wfile.write(b"stored\n")


signal.signal(signal.SIGTERM, lambda *_: os._exit(0))
with open(sys.argv[1], "r+b") as file:
    # A block device has no size in its metadata.
    ledger = mmap.mmap(file.fileno(), file.seek(0, os.SEEK_END))
socketserver.ThreadingTCPServer(("", 8080), Store).serve_forever()
