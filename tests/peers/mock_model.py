"""A chat completions server on loopback that answers from a script: SCRIPT.json LOG. It prints its port.

Each step of the script may have a `status`, `headers`, a `delay`, and a `body` or else a `choice`.
"""

import json
import sys
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

with open(sys.argv[1]) as script:
    steps = json.load(script)


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        with open(sys.argv[2], "a") as log:
            print(json.dumps({"path": self.path, "key": self.headers["Authorization"], **request}), file=log)
        step = steps.pop(0) if len(steps) > 1 else steps[0]
        time.sleep(step.get("delay", 0))
        usual = {"model": request["model"] + "-v2", "choices": [step.get("choice")]}
        body = json.dumps(step.get("body") or usual).encode()
        self.send_response(step.get("status", 200))
        for name, value in {"Content-Length": len(body), **step.get("headers", {})}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)


server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
print(server.server_port, flush=True)
server.serve_forever()
