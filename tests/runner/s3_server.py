"""moto's S3 on localhost, behind a front that can fail as real services do."""

import logging
import socket
import threading
import uuid

from werkzeug import Request, Response
from werkzeug.serving import make_server
from werkzeug.test import Client

CUT = "cut"  # the connection, with no answer


class S3Server:
    """Set `fault` to a function from a request to None, CUT, or an HTTP status and an S3 code."""

    def __enter__(self):
        from moto.server import create_backend_app

        logging.getLogger("werkzeug").setLevel(logging.CRITICAL)
        self._moto = create_backend_app("s3")
        self._lock = threading.Lock()  # moto's conditional writes are not atomic
        self._server = make_server("127.0.0.1", 0, self._answer, threaded=True)
        self.endpoint = f"http://127.0.0.1:{self._server.port}"
        threading.Thread(target=self._server.serve_forever, daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()

    def start_afresh(self):
        self.fault = lambda request: None
        self.bucket = uuid.uuid4().hex
        self.url = f"s3://{self.bucket}"
        assert self.ask("PUT", "").status_code == 200

    def ask(self, method, path):
        """A request that meets no fault."""
        with self._lock:
            return Client(self._moto).open(f"/{self.bucket}{path}", method=method)

    def _answer(self, environ, start_response):
        request = Request(environ)
        fault = self.fault(request)
        if fault is None:
            with self._lock:
                return self._moto(environ, start_response)
        request.get_data()
        if fault == CUT:
            environ["werkzeug.socket"].shutdown(socket.SHUT_RDWR)
            raise ConnectionResetError
        status, code = fault
        text = f"<Error><Code>{code}</Code><Message>{code}</Message></Error>"
        return Response(text, status)(environ, start_response)
