"""A stand-in for Alibaba's Object Storage Service, as its documentation describes it.

It keeps objects in memory, checks both kinds of signature, and has only the calls that Silt makes.
"""

import base64
import email.utils
import hashlib
import hmac
import re
import threading
import time
import uuid
from dataclasses import dataclass, field
from urllib.parse import quote, unquote
from xml.etree import ElementTree
from xml.sax.saxutils import escape

from tools.stores.loopback import LoopbackServer, Request, Response

SUBRESOURCES = {"continuation-token", "delete", "partNumber", "uploadId", "uploads"}
CONDITIONS = {"if-match", "if-none-match", "if-modified-since", "if-unmodified-since"}
MIN_PART = 100 * 1024


def elements(**texts: object) -> str:
    return "".join(f"<{name}>{escape(str(text))}</{name}>" for name, text in texts.items())


def document(root: str, content: str, status: int = 200) -> Response:
    text = f'<?xml version="1.0" encoding="UTF-8"?>\n<{root}>{content}</{root}>'
    return Response(status, text.encode(), {"content-type": "application/xml"})


class RefusalError(Exception):
    def __init__(self, status: int, code: str, **details: object) -> None:
        self.response = document("Error", elements(Code=code, **details), status)


@dataclass
class Object:
    data: bytes
    headers: dict[str, str]
    modified: float = field(default_factory=time.time)

    def __post_init__(self) -> None:
        self.etag = f'"{hashlib.md5(self.data).hexdigest().upper()}"'


@dataclass
class Bucket:
    is_versioned: bool = False
    objects: dict[str, Object] = field(default_factory=dict)
    uploads: dict[str, tuple[dict[str, str], dict[int, Object]]] = field(default_factory=dict)


@dataclass
class Account:
    secret: str
    token: str | None = None
    is_expired: bool = False


def kept(headers: dict[str, str]) -> dict[str, str]:
    starts = ("x-oss-meta-", "x-oss-server-side-", "content-type")
    return {name: value for name, value in headers.items() if name.startswith(starts)}


def canonical_headers(request: Request, *others: str) -> str:
    names = (name for name in request.headers if name.startswith("x-oss-") or name in others)
    return "".join(f"{name}:{request.headers[name].strip()}\n" for name in sorted(names))


class OSS(LoopbackServer):
    bucket = "lake"
    region = "cn-hangzhou"
    access_key = "LTAI5tSiltStandIn0000001"
    secret_key = "q8Wm2Zc5Xv7Bn4Lk9Jh3Gf6Ds1Ap0O"
    domain = "oss.localhost"  # BUCKET.oss.localhost names a bucket
    alias = "files.localhost"  # a domain of the user's own, bound to `bucket`

    def __init__(self) -> None:
        self.buckets = {self.bucket: Bucket()}
        self.accounts = {self.access_key: Account(self.secret_key)}
        self._lock = threading.Lock()

    def warehouse(self, name: str, port: int | None = None) -> tuple[str, dict[str, str]]:
        return f"oss://{self.bucket}/{name}", {
            "fs.oss.endpoint": f"http://{self.host}:{port or self.port}",
            "fs.oss.region": self.region,
            "fs.oss.accessKeyId": self.access_key,
            "fs.oss.accessKeySecret": self.secret_key,
        }

    def answer(self, request: Request) -> Response:
        host = request.headers["host"].rpartition(":")[0]
        if host == self.alias:
            name, key = self.bucket, request.path[1:]
        elif host.endswith(f".{self.domain}"):
            name, key = host.partition(".")[0], request.path[1:]
        else:
            name, _, key = request.path[1:].partition("/")
        try:
            if name not in self.buckets:
                raise RefusalError(404, "NoSuchBucket", BucketName=name)
            self._authenticate(request, f"/{name}/{key}")
            digest = base64.b64encode(hashlib.md5(request.body).digest()).decode()
            if request.headers.get("content-md5", digest) != digest:
                raise RefusalError(400, "InvalidDigest")
            with self._lock:
                return self._act(request, self.buckets[name], key)
        except RefusalError as refusal:
            refusal.response.headers["date"] = email.utils.formatdate(usegmt=True)
            return refusal.response

    def _authenticate(self, request: Request, resource: str) -> None:
        header = request.headers.get("authorization", "")
        scope = rf"\d{{8}}/{self.region}/oss/aliyun_v4_request"
        match = re.fullmatch(r"OSS (?P<id>[^:]+):(?P<signature>.+)", header) or re.fullmatch(
            rf"OSS4-HMAC-SHA256 Credential=(?P<id>[^/]+)/(?P<scope>{scope}), ?"
            r"Signature=(?P<signature>\w+)",
            header,
        )
        if not match:
            raise RefusalError(400, "InvalidArgument", Message="Invalid Authorization header.")
        account, token = self.accounts.get(match["id"]), request.headers.get("x-oss-security-token")
        if not account or (account.token and not token):
            raise RefusalError(403, "InvalidAccessKeyId", OSSAccessKeyId=match["id"])
        if token != account.token:
            raise RefusalError(403, "InvalidSecurityToken", SecurityToken=token)
        if account.is_expired:
            raise RefusalError(403, "SecurityTokenExpired", SecurityToken=token)
        if "scope" in match.groupdict():
            expected = self._version_4(request, resource, match["scope"], account.secret)
        else:
            expected = self._version_1(request, resource, account.secret)
        if match["signature"] != expected:
            raise RefusalError(403, "SignatureDoesNotMatch", OSSAccessKeyId=match["id"])

    @staticmethod
    def _version_1(request: Request, resource: str, secret: str) -> str:
        fields = [request.headers.get(name, "") for name in ("content-md5", "content-type", "date")]
        pairs = sorted(pair for pair in request.query.items() if pair[0] in SUBRESOURCES)
        if pairs:
            resource += "?" + "&".join(
                f"{name}={value}" if value else name for name, value in pairs
            )
        text = "\n".join([request.method, *fields, canonical_headers(request) + resource])
        return base64.b64encode(hmac.digest(secret.encode(), text.encode(), "sha1")).decode()

    @staticmethod
    def _version_4(request: Request, resource: str, scope: str, secret: str) -> str:
        if request.headers.get("x-oss-content-sha256") != "UNSIGNED-PAYLOAD":
            raise RefusalError(400, "InvalidArgument", Message="x-oss-content-sha256")
        pairs = sorted(request.query.items())
        query = "&".join(f"{k}={quote(v, safe='')}" if v else k for k, v in pairs)
        headers = canonical_headers(request, "content-type", "content-md5")
        lines = [request.method, quote(resource), query, headers, "", "UNSIGNED-PAYLOAD"]
        digest = hashlib.sha256("\n".join(lines).encode()).hexdigest()
        text = "\n".join(["OSS4-HMAC-SHA256", request.headers["x-oss-date"], scope, digest])
        key = f"aliyun_v4{secret}".encode()
        for step in [*scope.split("/"), text]:
            key = hmac.digest(key, step.encode(), "sha256")
        return key.hex()

    def _act(self, request: Request, bucket: Bucket, key: str) -> Response:
        query = request.query
        if "uploadId" in query:
            return self._continue_upload(request, bucket, key)
        match request.method:
            case "GET" if not key and query.get("list-type") == "2":
                return self._list(bucket, query)
            case "GET" | "HEAD" if key:
                return self._get(request, self._find(bucket, key))
            case "PUT" if key:
                return self._put(request, bucket, key)
            case "DELETE" if key:
                bucket.objects.pop(key, None)
                return Response(204)
            case "POST" if "delete" in query:
                return self._delete_many(request, bucket)
            case "POST" if "uploads" in query:
                upload = uuid.uuid4().hex.upper()
                bucket.uploads[upload] = kept(request.headers), {}
                return document("InitiateMultipartUploadResult", elements(UploadId=upload))
        raise RefusalError(405, "MethodNotAllowed")

    @staticmethod
    def _find(bucket: Bucket, key: str) -> Object:
        if key not in bucket.objects:
            raise RefusalError(404, "NoSuchKey", Message="The specified key does not exist.")
        return bucket.objects[key]

    def _source(self, request: Request) -> Object:
        _, name, key = unquote(request.headers["x-oss-copy-source"]).split("/", 2)
        return self._find(self.buckets[name], key)

    @staticmethod
    def _get(request: Request, found: Object) -> Response:
        if request.headers.get("if-match", found.etag) != found.etag:
            raise RefusalError(412, "PreconditionFailed")
        modified = email.utils.formatdate(found.modified, usegmt=True)
        headers = found.headers | {"etag": found.etag, "last-modified": modified}
        size = len(found.data)
        if match := re.fullmatch(r"bytes=(\d*)-(\d*)", request.headers.get("range", "")):
            first = int(match[1]) if match[1] else size - int(match[2])
            last = int(match[2]) if match[1] and match[2] else size - 1
            if 0 <= first <= last < size:  # a range that does not fit is ignored
                headers["content-range"] = f"bytes {first}-{last}/{size}"
                return Response(206, found.data[first : last + 1], headers)
        return Response(200, found.data, headers)

    @staticmethod
    def _store(request: Request, bucket: Bucket, key: str, new: Object) -> dict[str, str]:
        forbids = request.headers.get("x-oss-forbid-overwrite") == "true"
        if forbids and key in bucket.objects and not bucket.is_versioned:
            raise RefusalError(409, "FileAlreadyExists")
        bucket.objects[key] = new
        version = {"x-oss-version-id": uuid.uuid4().hex} if bucket.is_versioned else {}
        return {"etag": new.etag} | version

    def _put(self, request: Request, bucket: Bucket, key: str) -> Response:
        if CONDITIONS & request.headers.keys():
            raise RefusalError(400, "NotImplemented", Message="A header is not implemented.")
        if "x-oss-copy-source" not in request.headers:
            new = Object(request.body, kept(request.headers))
            return Response(headers=self._store(request, bucket, key, new))
        source = self._source(request)
        metadata = {k: v for k, v in source.headers.items() if "server-side" not in k}
        self._store(request, bucket, key, Object(source.data, kept(request.headers) | metadata))
        return document("CopyObjectResult", elements(ETag=source.etag))

    def _continue_upload(self, request: Request, bucket: Bucket, key: str) -> Response:
        upload = request.query["uploadId"]
        if upload not in bucket.uploads:
            raise RefusalError(404, "NoSuchUpload")
        headers, parts = bucket.uploads[upload]
        if request.method == "PUT":
            number = int(request.query["partNumber"])
            if span := request.headers.get("x-oss-copy-source-range"):
                first, last = map(int, span.removeprefix("bytes=").split("-"))
                parts[number] = Object(self._source(request).data[first : last + 1], {})
                return document("CopyPartResult", elements(ETag=parts[number].etag))
            parts[number] = Object(request.body, {})
            return Response(headers={"etag": parts[number].etag})
        if request.method == "DELETE":
            del bucket.uploads[upload]
            return Response(204)
        listed = ElementTree.fromstring(request.body)
        chosen = [parts[int(part.findtext("PartNumber", ""))] for part in listed]
        etags = [part.findtext("ETag") for part in listed]
        if etags != [part.etag for part in chosen]:
            raise RefusalError(400, "InvalidPart")
        if any(len(part.data) < MIN_PART for part in chosen[:-1]):
            raise RefusalError(400, "EntityTooSmall")
        whole = Object(b"".join(part.data for part in chosen), headers)
        self._store(request, bucket, key, whole)
        del bucket.uploads[upload]
        return document("CompleteMultipartUploadResult", elements(ETag=whole.etag))

    @staticmethod
    def _delete_many(request: Request, bucket: Bucket) -> Response:
        if "content-md5" not in request.headers:
            raise RefusalError(400, "MissingArgument", Message="Content-MD5")
        keys = [key.text or "" for key in ElementTree.fromstring(request.body).iter("Key")]
        if not 0 < len(keys) <= 1000:
            raise RefusalError(400, "MalformedXML")
        for key in keys:
            bucket.objects.pop(key, None)
        return Response()  # as in quiet mode

    @staticmethod
    def _list(bucket: Bucket, query: dict[str, str]) -> Response:
        prefix, delimiter = query.get("prefix", ""), query.get("delimiter")
        most = int(query.get("max-keys", 100))
        if not 0 < most <= 1000:
            raise RefusalError(400, "InvalidArgument", Message="max-keys")
        is_encoded = query.get("encoding-type") == "url"

        def spell(text: str) -> str:
            return quote(text, safe="") if is_encoded else text

        def entry(key: str) -> tuple[str, bool]:
            end = key.find(delimiter, len(prefix)) if delimiter else -1
            return (key[: end + 1], True) if end >= 0 else (key, False)

        after = base64.b64decode(query.get("continuation-token", ""), validate=True).decode()
        entries = {entry(key) for key in bucket.objects if key.startswith(prefix)}
        left = sorted(each for each in entries if each[0] > after)
        content = elements(Prefix=spell(prefix), IsTruncated=str(len(left) > most).lower())
        if is_encoded:
            content += elements(EncodingType="url")
        if len(left) > most:
            token = base64.b64encode(left[most - 1][0].encode()).decode()
            content += elements(NextContinuationToken=spell(token))
        for key, is_common in left[:most]:
            if is_common:
                content += f"<CommonPrefixes>{elements(Prefix=spell(key))}</CommonPrefixes>"
            else:
                size = len(bucket.objects[key].data)
                content += f"<Contents>{elements(Key=spell(key), Size=size)}</Contents>"
        return document("ListBucketResult", content)
