"""Serves a repository on loopback. A shallow clone needs git's smart protocol, which plain files cannot give."""

import subprocess
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@contextmanager
def serving(repository):
    """Yield the URL from which the repository can be cloned."""

    class Git(BaseHTTPRequestHandler):
        def do_GET(self):
            self.answer("advertisement", b"001e# service=git-upload-pack\n0000" + upload_pack("--advertise-refs"))

        def do_POST(self):
            self.answer("result", upload_pack(request=self.rfile.read(int(self.headers["Content-Length"]))))

        def answer(self, kind, body):
            self.send_response(200)
            self.send_header("Content-Type", f"application/x-git-upload-pack-{kind}")
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_):
            pass

    def upload_pack(*options, request=b""):
        command = ["git", "upload-pack", "--stateless-rpc", *options, repository]
        return subprocess.run(command, input=request, capture_output=True).stdout

    with ThreadingHTTPServer(("127.0.0.1", 0), Git) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,)).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/skillmend.git"
        finally:
            server.shutdown()
