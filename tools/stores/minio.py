"""A private MinIO server, and just enough of an S3 client to look behind Silt's back."""

import contextlib
import hashlib
import hmac
import http.client
import os
import ssl
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Self
from urllib.parse import quote

from tools.environment import prefix
from tools.mysql_server import die_with_parent, free_port

START_SECONDS = 120
PORT_ATTEMPTS = 5


class MinIO:
    """Listens on loopback, with one bucket. `certificates` holds public.crt and private.key."""

    host = "127.0.0.1"
    bucket = "lake"
    region = "eu-north-1"
    access_key = "SILTACCESSKEY0000001"
    secret_key = "hT3v/q9Zr+Lw0xYc7Bn2KfUe5Jd8MaGs1Pi4Ro6V"

    def __init__(self, certificates: Path | None = None) -> None:
        self.port = 0
        self._certificates = certificates
        self._stack = contextlib.ExitStack()

    def __enter__(self) -> Self:
        with contextlib.ExitStack() as stack:
            directory = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="silt-minio-")))
            for _ in range(PORT_ATTEMPTS):
                self.port = free_port()
                process = stack.enter_context(self._start(directory))
                stack.callback(process.kill)
                if self._comes_up(process):
                    self._stack = stack.pop_all()
                    return self
            raise RuntimeError(f"MinIO does not start:\n{(directory / 'log').read_text()}")

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    def endpoint(self, port: int | None = None) -> str:
        return f"{'https' if self._certificates else 'http'}://{self.host}:{port or self.port}"

    def warehouse(self, name: str, port: int | None = None) -> tuple[str, dict[str, str]]:
        return f"s3://{self.bucket}/{name}", {
            "s3.endpoint": self.endpoint(port),
            "s3.endpoint.region": self.region,
            "s3.path.style.access": "true",
            "s3.access-key": self.access_key,
            "s3.secret-key": self.secret_key,
        }

    def request(
        self,
        method: str,
        path: str,
        query: dict[str, str] | None = None,
        body: bytes = b"",
        service: str = "s3",
    ) -> tuple[int, http.client.HTTPMessage, bytes]:
        """As the administrator. The path starts with the bucket."""
        moment = time.strftime("%Y%m%dT%H%M%SZ", time.gmtime())
        scope = f"{moment[:8]}/{self.region}/{service}/aws4_request"
        payload = hashlib.sha256(body).hexdigest()
        headers = {
            "content-type": "application/x-www-form-urlencoded",  # for the token service
            "host": f"{self.host}:{self.port}",
            "x-amz-content-sha256": payload,
            "x-amz-date": moment,
        }
        path = quote(f"/{path}")
        search = "&".join(f"{k}={quote(v, safe='')}" for k, v in sorted((query or {}).items()))
        lines = [method, path, search, *(f"{k}:{v}" for k, v in headers.items())]
        canonical = "\n".join([*lines, "", ";".join(headers), payload])
        digest = hashlib.sha256(canonical.encode()).hexdigest()
        key = f"AWS4{self.secret_key}".encode()
        for step in [*scope.split("/"), f"AWS4-HMAC-SHA256\n{moment}\n{scope}\n{digest}"]:
            key = hmac.digest(key, step.encode(), "sha256")
        headers["authorization"] = (
            f"AWS4-HMAC-SHA256 Credential={self.access_key}/{scope}, "
            f"SignedHeaders={';'.join(headers)}, Signature={key.hex()}"
        )
        with contextlib.closing(self._connect()) as connection:
            connection.request(method, f"{path}?{search}", body, headers)
            response = connection.getresponse()
            return response.status, response.headers, response.read()

    def _connect(self) -> http.client.HTTPConnection:
        if not self._certificates:
            return http.client.HTTPConnection(self.host, self.port)
        context = ssl.create_default_context(cafile=self._certificates / "public.crt")
        return http.client.HTTPSConnection(self.host, self.port, context=context)

    def _start(self, directory: Path) -> subprocess.Popen[bytes]:
        command = [f"{prefix('minio')}/bin/minio", "server", f"{directory}/data", "--quiet"]
        command += ["--address", f"{self.host}:{self.port}"]
        command += ["--certs-dir", str(self._certificates or directory / "certificates")]
        settings = {
            "HOME": str(directory),
            "PATH": os.environ["PATH"],
            "MINIO_ROOT_USER": self.access_key,
            "MINIO_ROOT_PASSWORD": self.secret_key,
            "MINIO_SITE_REGION": self.region,
            "MINIO_DOMAIN": "localhost",  # so that BUCKET.localhost names a bucket
            "MINIO_KMS_SECRET_KEY": "silt:" + "A" * 43 + "=",
            "MINIO_BROWSER": "off",
            "MINIO_UPDATE": "off",
            "MINIO_CALLHOME_ENABLE": "off",
            "MINIO_SCANNER_SPEED": "slowest",
            "MINIO_CI_CD": "1",  # takes any disk, and little memory
        }
        with open(directory / "log", "ab") as log:
            return subprocess.Popen(
                command, env=settings, stdout=log, stderr=log, preexec_fn=die_with_parent
            )

    def _comes_up(self, process: subprocess.Popen[bytes]) -> bool:
        deadline = time.monotonic() + START_SECONDS
        while process.poll() is None and time.monotonic() < deadline:
            with contextlib.suppress(OSError):
                if self.request("PUT", self.bucket)[0] == 200:
                    return True
            time.sleep(0.05)
        return False
