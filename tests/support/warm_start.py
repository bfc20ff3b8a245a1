"""What runs in place of `python` for `warm.py`. It starts for every job, so it imports only what is built in."""

import _signal
import _socket
import marshal
import posix
import sys

address, plugin, *arguments = sys.argv[1:]
if arguments[:2] not in (["-I", f"{plugin}/hooks/run.py"], ["-m", "dream_pass"]):
    posix.execv(sys.executable, [sys.executable, *arguments])

variables = {name.decode(): value.decode() for name, value in posix.environ.items()}
pipes = b"".join(number.to_bytes(4, sys.byteorder) for number in range(3))
asked = marshal.dumps([arguments, posix.getcwd(), variables, posix.umask(0)])
server = _socket.socket(_socket.AF_UNIX)
server.connect(address)
server.sendmsg([b"%08d" % len(asked)], [(_socket.SOL_SOCKET, _socket.SCM_RIGHTS, pipes)])
server.sendall(asked)
for each in (_signal.SIGINT, _signal.SIGTERM):
    _signal.signal(each, lambda number, _: server.send(bytes([number])))
status = int(server.recv(8))
posix._exit(status if status >= 0 else 128 - status)
