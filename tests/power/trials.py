"""Ways to interrupt a story, and what must hold afterwards."""

import errno
import itertools
import shutil
from collections import Counter
from dataclasses import dataclass
from random import Random

from faulty_disk import FaultyDisk
from forks import Forks
from power.disk import Disk, Planter, likeness, read_journal, read_tree
from power.views import check_records, check_whole, look

BATCH = 100


@dataclass
class Outcome:
    """A tree that an interruption may leave."""

    label: str
    tree: dict
    promised: dict | None = None  # the view that was acknowledged, if one was
    also_allowed: tuple = ()  # views, besides those before and after the story
    resumes: bool = True


class Trials:
    """Tells a story once without faults, to learn what it does. With `share`, each kind of trial
    takes only that many of its cases."""

    def __init__(self, story, folder, stack, seed, share=None):
        print(f"seed {seed}")
        self.story, self.folder, self.share = story, folder, share
        self.random, self.counts = Random(seed), Counter()
        self.planter = Planter(folder / "contents")
        self.root = folder / "roots" / "live"
        self.root.mkdir(parents=True)
        # Nothing outlives the test, so even the checks do without real syncs.
        self.silt = stack.enter_context(Forks(FaultyDisk(folder / "roots", folder / "roots").env))
        self.faulty = FaultyDisk(self.root, folder, journal=True)
        self.watched_silt = stack.enter_context(Forks(self.faulty.env))
        story.prepare(self.root, self.silt)
        self.start = read_tree(self.root)
        self.before = self.look()
        self.calls, has_worked = self.record(self.start, story.act)
        assert has_worked
        self.call_count = self.faulty.calls
        self.end = read_tree(self.root)
        assert self.replay(self.calls).tree() == self.end, "the journal has missed a call"
        self.after = self.look()
        story.check_end(self.after, self.after)

    def look(self):
        (view,) = look([self.root], self.silt)
        check_whole(view, self.story.may_leave_gap)
        return view

    def record(self, tree, act, fault=None):
        shutil.rmtree(self.root)
        self.planter.plant(tree, self.root)
        self.faulty.journal.write_bytes(b"")
        if fault:
            self.faulty.fail(*fault)
        has_worked = act(self.root, self.watched_silt)
        self.faulty.mend()
        return read_journal(self.faulty.journal), has_worked

    def replay(self, calls):
        disk = Disk(self.start)
        for call in calls:
            disk.follow(call)
        return disk

    def some(self, cases):
        cases = list(cases)
        return self.random.sample(cases, min(self.share, len(cases))) if self.share else cases

    def cuts_during(self, disk, calls, label, **terms):
        for n, call in enumerate(calls):
            disk.follow(call)
            if call.name != "open":
                self.counts["moments"] += 1
                for tree in disk.cuts(self.random):
                    yield Outcome(f"{label} after call {n}, {call.name} {call.path}", tree, **terms)

    def cuts_after(self, disk, label, **terms):
        return [Outcome(f"{label} at the end", tree, **terms) for tree in disk.cuts(self.random)]

    def power_cuts(self, ignored=None):
        disk = Disk(self.start, ignored)
        during = distinct(self.cuts_during(disk, self.calls, "a cut"))
        return self.cuts_after(disk, "a cut", promised=self.after) + self.some(during)

    def failing_calls(self):
        """One call fails, or all from one on. Then the power holds, or is cut."""
        numbers, step = range(1, self.call_count + 1), self.story.fails_every
        faults = [(n, errno.EIO, False) for n in numbers[self.random.randrange(step) :: step]]
        faults += [(n, errno.ENOSPC, True) for n in numbers[self.random.randrange(16) :: 16]]
        for fault in self.some(faults):
            calls, has_worked = self.record(self.start, self.story.act, fault)
            failed = next((call for call in calls if call.name == "failed"), None)
            assert has_worked or failed
            self.counts["failed calls"] += failed is not None
            label, disk = f"the fault {fault} in {failed}", self.replay(calls)
            # Upkeep that fails is only warned of, so the snapshots may be others than usual.
            promised = {"promised": self.after, "resumes": self.story.is_job} if has_worked else {}
            is_cut = has_worked or self.random.random() < 0.5
            tree = next(disk.cuts(self.random)) if is_cut else disk.tree()
            yield Outcome(f"{label}, {'and a' if is_cut else 'without a'} cut", tree, **promised)

    def cuts_after_kills(self):
        """A process dies before it syncs a directory, another builds on what it sees there, and
        then the power goes."""
        disk, moments, sequels = Disk(self.start), [], enumerate(self.story.successors)
        for n, call in enumerate(self.calls):
            if disk.syncs_directory(call) and any(change.awaits for change in disk.changes):
                moments.append(n)
            disk.follow(call)
        for n, (k, sequel) in self.some(itertools.product(moments, sequels)):
            disk = self.replay(self.calls[:n])
            calls, has_worked = self.record(disk.tree(), sequel)
            assert has_worked or not self.story.is_job
            self.counts["kills"] += 1
            view, label = self.look(), f"a kill at call {n}, sequel {k}, and a cut"
            terms = {"also_allowed": (view,), "resumes": self.story.is_job}
            during = distinct(self.cuts_during(disk, calls, label, **terms))
            most = 2 if self.share or self.story.is_job else 16
            yield from self.random.sample(during, min(len(during), most))
            made = [call.data.decode() for call in calls if call.name == "rename"]
            has_committed = any("/snapshot-" in path or "/schema-" in path for path in made)
            is_promised = has_worked and (has_committed or self.story.is_job)
            ends = self.cuts_after(disk, label, promised=view if is_promised else None, **terms)
            yield from ends[:1] if self.story.is_job else ends

    def check_found(self, outcome, view):
        check_whole(view, self.story.may_leave_gap)
        check_records(outcome.tree, self.end if outcome.promised is self.after else {})
        known = [self.before, self.after, *outcome.also_allowed]
        if outcome.promised is not None:
            self.story.check_kept(view, outcome)
        else:
            self.story.check_midway(view, known)
        for other, name in itertools.product(known, view):
            for n, file in view[name].files.items():
                ours, usual = view[name], other.get(name)
                if usual and usual.files.get(n) == file and usual.schema == ours.schema:
                    assert ours.snapshots[n] == usual.snapshots[n], f"snapshot {n} has changed"
                    if n in ours.changes and n in usual.changes:
                        assert ours.changes[n] == usual.changes[n], f"changelog {n} has changed"

    def faults_in(self, outcomes):
        """Describes each outcome that breaks a promise, as found or when the story is resumed."""
        roots = [self.folder / "roots" / str(n) for n in range(len(outcomes))]
        for outcome, root in zip(outcomes, roots, strict=True):
            self.planter.plant(outcome.tree, root)
        faults, unfinished = [], {}
        for outcome, root, view in zip(outcomes, roots, look(roots, self.silt), strict=True):
            if fault := fault_of(self.check_found, outcome, view):
                faults.append(f"{outcome.label}: {fault}")
            elif outcome.resumes and self.story.is_unfinished(view, self.after):
                unfinished[root] = outcome
        errors = self.story.resume(list(unfinished), self.silt)
        views = look(list(unfinished), self.silt)
        for outcome, error, view in zip(unfinished.values(), errors, views, strict=True):
            if fault := error or fault_of(self.story.check_end, view, self.after):
                faults.append(f"{outcome.label}, when resumed: {fault}")
        self.counts.update(disks=len(outcomes), resumed=len(unfinished))
        for root in roots:
            shutil.rmtree(root)
        return faults

    def faults(self, outcomes, batch=BATCH):
        """Those of the first batch that has any."""
        batches = itertools.batched(distinct(outcomes), batch)
        return next(filter(None, map(self.faults_in, batches)), [])


def distinct(outcomes):
    return list({(likeness(o.tree), o.promised is None): o for o in outcomes}.values())


def fault_of(check, *arguments):
    try:
        check(*arguments)
    except AssertionError as error:
        return str(error) or "an assertion failed"
    return None
