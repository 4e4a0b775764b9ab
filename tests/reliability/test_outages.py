"""MySQL goes away under load: it restarts, crashes, fails over, or its connections break."""

import contextlib

import pytest

from fault_harness import JOBS, Bank, each_job, seeded
from harness import Lake
from proxy import CuttingProxy, Proxy
from replication import two_servers
from sync_harness import VERSIONS, Source
from tools.mysql_server import MySQLServer

# In a packet's header, status, event header, table id, first values, last value and checksum.
EVENT_OFFSETS = [0, 1, 3, 4, 5, 9, 14, 23, 24, 30, 38, -5, -4, -1]


def spring(proxy, running, set_trap):
    wanted = proxy.sprung + 1
    set_trap()
    running.until(lambda: proxy.sprung == wanted, "the connection to break")


@each_job
def test_a_connection_breaks_in_the_middle_of_an_event(source84, thorough, kind):
    r = seeded(1)
    job = JOBS[kind](Bank(source84, r, ddl_every=60))
    faults = [(offset, freezes) for offset in EVENT_OFFSETS for freezes in (False, True)]
    with CuttingProxy(source84.server) as proxy:
        job.connect_through(proxy)
        with job.bank:
            running = job.start()
            for offset, proxy.freezes in faults if thorough else [(14, False), (-5, True)]:
                spring(proxy, running, lambda at=offset: proxy.spoil_event(at))
                job.await_entries(running)
        job.finish(running)
    print(f"{proxy.sprung} connections broken")


@each_job
@pytest.mark.parametrize("tls", ["disabled", "required"])
@pytest.mark.thorough
def test_connections_break_at_any_byte_of_reconnecting(source84, kind, tls):
    r = seeded(2)
    job = JOBS[kind](Bank(source84, r, ddl_every=60))
    with CuttingProxy(source84.server) as proxy:
        job.connect_through(proxy, tls)
        with job.bank:
            running = job.start()
            for _ in range(40):
                proxy.freezes = r.random() < 0.2
                count = int(r.choice([100, 400, 4000, 20000]) * r.random())
                spring(proxy, running, lambda n=count: (proxy.cut(), proxy.spoil_after(n)))
                job.await_entries(running)
        job.finish(running)
    print(f"{proxy.sprung} connections broken")


@each_job
@pytest.mark.thorough
def test_a_connection_breaks_during_a_first_copy(source84, kind):
    r = seeded(3)
    job = JOBS[kind](Bank(source84, r))
    select = f"FROM `{source84.name}`.`t`".encode()
    with CuttingProxy(source84.server) as proxy:
        job.connect_through(proxy)
        with job.bank:
            proxy.spoil_after(9000, select)
            running = job.launch()
            running.until(lambda: proxy.sprung, "the connection to break")
            for _ in range(8):
                wanted, proxy.freezes = proxy.sprung + 1, r.random() < 0.4
                proxy.spoil_after(r.randrange(20000), select)
                running.until(lambda n=wanted: proxy.sprung == n or job.has_money(), "a break")
            job.await_entries(running)
        job.finish(running)
    print(f"{proxy.sprung} connections broken")


@pytest.mark.thorough
@pytest.mark.parametrize("version", VERSIONS)
def test_mysql_restarts_and_crashes(tmp_path, version):
    r = seeded(4)
    with MySQLServer(version) as server, contextlib.ExitStack() as stack:
        jobs = []
        for kind, make in JOBS.items():
            source = stack.enter_context(Source(server, Lake(tmp_path / kind)))
            jobs.append(make(Bank(source, r, ddl_every=60 * (version != "5.7"))))
        with jobs[0].bank, jobs[1].bank:
            runs = [job.start() for job in jobs]
            for ends in [server.stop, server.kill] * 3:
                ends()
                server.restart()
                for job, running in zip(jobs, runs, strict=True):
                    job.await_entries(running)
        for job, running in zip(jobs, runs, strict=True):
            assert "entries again" not in job.finish(running)


@pytest.mark.thorough
@each_job
@pytest.mark.parametrize("loses", [False, True], ids=["whole", "lossy"])
def test_the_primary_crashes_and_its_replica_takes_over(lake, kind, loses):
    """A replica that was behind never gets the last transactions, which the lake has to give up."""
    with two_servers("8.4") as pair, Proxy(pair.primary) as proxy:
        pair.link()
        with Source(pair.primary, lake) as source:
            job = JOBS[kind](Bank(source, seeded(5), ddl_every=60))
            job.connect_through(proxy)
            with job.bank:
                running = job.start()
                job.bank.await_work(100)
                if loses:
                    pair.catch_up()
                    pair.pause()
                    job.await_entries(running)
                else:
                    proxy.freeze()  # so that the job has to find the rest on the replica
                    proxy.is_frozen = True
                    job.bank.await_work(20)
            if not loses:
                pair.catch_up()
            pair.primary.kill()
            pair.pause()
            source.server = proxy.server = pair.replica
            proxy.is_frozen = False
            with job.bank:
                job.bank.await_work(100)
                job.await_entries(running)
            log = job.finish(running, is_each_change_kept=not loses)
    assert ("entries again" in log) == loses or kind != "sync", log
