"""Runs a client and its scripted model in a network namespace of their own, which has only loopback.

As a script, this is the side inside the namespace. It reads a job as JSON, and prints what happened as JSON.
"""

import fcntl
import json
import shutil
import socket
import struct
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

URL = "http://127.0.0.1:8471"  # no other program is in the namespace, so the port is free
UNSHARE = ["unshare", "--map-root-user", "--net"]

_SIOCSIFFLAGS, _IFF_UP = 0x8914, 1


def is_available():
    return bool(shutil.which("unshare")) and subprocess.run([*UNSHARE, "true"], capture_output=True).returncode == 0


def run(argv, *, cwd, env, endpoint, replies, stdin=""):
    """Run a client. Its requests to `endpoint` get the event streams in `replies`, the last one as often as needed."""
    job = {"argv": list(map(str, argv)), "cwd": str(cwd), "env": env, "stdin": stdin}
    job |= {"endpoint": endpoint, "replies": replies}
    inside = [*UNSHARE, sys.executable, "-I", __file__]
    done = subprocess.run(inside, input=json.dumps(job), capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    outcome = json.loads(done.stdout)
    assert outcome["code"] == 0, outcome["stdout"] + outcome["stderr"]
    return outcome


def _inside(job):
    with socket.socket() as any_socket:
        fcntl.ioctl(any_socket, _SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", _IFF_UP))
    requests, replies = [], job["replies"]

    class Api(BaseHTTPRequestHandler):
        def do_POST(self):
            request = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            if not self.path.partition("?")[0].endswith(job["endpoint"]):
                return self.send_error(404)
            requests.append(json.loads(request))
            body = (replies.pop(0) if len(replies) > 1 else replies[0]).encode()
            self.send_response(200)
            self.send_header("Content-Type", "text/event-stream")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            return self.wfile.write(body)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", int(URL.rpartition(":")[2])), Api) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        options = {"cwd": job["cwd"], "env": job["env"], "input": job["stdin"], "start_new_session": True}
        done = subprocess.run(job["argv"], capture_output=True, encoding="utf-8", timeout=180, **options)
    return {"code": done.returncode, "stdout": done.stdout, "stderr": done.stderr, "requests": requests}


if __name__ == "__main__":
    print(json.dumps(_inside(json.load(sys.stdin))))
