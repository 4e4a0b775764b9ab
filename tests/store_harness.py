"""The remote stores on which the same tests run."""

import itertools
import os

import pytest

from harness import Lake
from tools.stores.hdfs import HdfsServer
from tools.stores.minio import MinIO
from tools.stores.oss import OSS

SERVERS = {"s3": MinIO, "oss": OSS, "hdfs": HdfsServer}
NUMBERS = itertools.count(1)


def on_store(kind):
    """Keeps a store's tests in one process, so that its server starts once."""
    return pytest.mark.xdist_group(kind)


STORES = [pytest.param(kind, marks=on_store(kind)) for kind in SERVERS]


def new_name():
    return f"lake-{os.getpid()}-{next(NUMBERS)}"


def new_lake(server):
    return Lake(*server.warehouse(new_name()))


def as_sql(options):
    """Options to follow others in a WITH clause."""
    return "".join(f", '{key}' = '{value}'" for key, value in options.items())
