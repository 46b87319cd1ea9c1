"""Shares the tasks of some files among worker processes, and collects what comes of them."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from threading import Event, Lock, Thread
from time import monotonic

from exactrisk.claims.verdict import Verdict
from exactrisk.claims.workers import Batch, Fault, Load, Planned, Worker, WorkerEnded
from exactrisk.exact.budget import progress
from exactrisk.exact.errors import InputError, LimitError, Place
from exactrisk.exact.printing import shortened

LARGEST_BATCH = 200
SECONDS_ALONE = 0.5  # a short run is over before a second worker could have started


@dataclass(eq=False)
class FileRun:
    """One file on its way through the workers."""

    load: Load
    plan: list[Planned] | None = None
    error: InputError | None = None
    outcomes: dict[int, Verdict | InputError | None] = field(default_factory=dict)
    is_opened: bool = False
    handed_out: int = 0

    @property
    def is_finished(self) -> bool:
        return bool(self.error) or (self.plan is not None and len(self.outcomes) == len(self.plan))

    @property
    def has_tasks_left(self) -> bool:
        return not self.error and (self.plan is None or self.handed_out < len(self.plan))

    def next_batch(self, workers: int) -> range:
        """The next tasks: few enough that the workers end together, but all of a theorem."""
        plan, start = self.plan or [], self.handed_out
        size = max(1, min(LARGEST_BATCH, (len(plan) - start) // (16 * workers)))
        stop = min(len(plan), start + size)
        while stop < len(plan) and plan[stop].follows_on:
            stop += 1
        self.handed_out = stop
        return range(start, stop)

    def record(self, index: int, outcome: Verdict | InputError | Fault | None) -> None:
        if isinstance(outcome, Fault):
            pending = (self.plan or [])[index].pending
            outcome = pending and replace(pending, detail=outcome.reason)
        self.outcomes[index] = outcome

    def is_proved(self, index: int) -> bool:
        return getattr(self.outcomes.get(index), "verdict", None) == "proved"


class Schedule:
    """Runs files to their end. Each worker process is driven by a thread of its own."""

    def __init__(self, files: Sequence[FileRun], jobs: int, seconds: float) -> None:
        self._files, self._jobs, self._seconds = files, jobs, seconds
        self._lock = Lock()
        self._over = Event()
        self._workers: set[Worker] = set()
        self._latest: tuple[Verdict | None, str] = None, ""

    def run(self, watch: Callable[[], None]) -> None:
        """Run the files. However that ends, be it by `watch` or by Ctrl-C, no worker is left."""
        watch()
        try:
            for position in range(self._jobs):
                delay = SECONDS_ALONE if position else 0
                Thread(target=self._drive, args=[delay], daemon=True).start()
            while not self._is_finished() and not self._over.wait(0.2):
                watch()
                progress(self._status())
            watch()
        finally:
            with self._lock:
                self._over.set()
            for worker in list(self._workers):
                worker.end()

    def _is_finished(self) -> bool:
        return all(file.is_finished for file in self._files)

    def _status(self) -> str:
        done = sum(len(file.outcomes) for file in self._files)
        known = sum(len(file.plan or ()) for file in self._files)
        if not known:
            return "reading"
        claim, note = self._latest
        at = (
            f"; line {claim.line}, {shortened(claim.label or claim.statement, 40)}" if claim else ""
        )
        return f"{done:,} of {known:,} checked{at}{note and ': ' + note}"

    def _drive(self, delay: float) -> None:
        if self._over.wait(delay):
            return
        worker = None
        for file in self._files_to_work_on():
            try:
                with suppress(WorkerEnded):
                    worker = self._work_on(file, worker)
            except MemoryError:  # or the batch of this thread would be waited for without end
                cause = "there was not enough memory to check this file"
                file.error, worker = LimitError(cause, Place(file.load.name)), None
            if self._is_finished():
                self._over.set()

    def _files_to_work_on(self) -> Iterator[FileRun]:
        """The files that nobody has opened, and then those that still need help."""
        for file in self._files:
            with self._lock:
                is_mine, file.is_opened = not file.is_opened, True
            if is_mine:
                yield file
        yield from (file for file in self._files if file.has_tasks_left)

    def _work_on(self, file: FileRun, worker: Worker | None) -> Worker | None:
        worker = self._loaded(file, worker)
        while batch := self._next_batch(file):
            while waiting := [index for index in batch if index not in file.outcomes]:
                worker = worker or self._loaded(file, None)
                if worker is None or file.error:
                    return worker
                proved = list(filter(file.is_proved, batch))
                worker = self._checked(file, worker, Batch(waiting, proved, self._seconds))
        return worker

    def _next_batch(self, file: FileRun) -> range:
        with self._lock:
            return file.next_batch(self._jobs)

    def _loaded(self, file: FileRun, worker: Worker | None) -> Worker | None:
        """Have a worker parse the file, which gives it a plan or an error."""
        try:
            worker = worker or self._started()
            worker.send(file.load)
            plan = worker.receive(lambda _: None)
        except (WorkerEnded, OSError):
            plan, worker = Fault("the worker process ended before it had read the file"), None
        if isinstance(plan, list):
            file.plan = file.plan or plan
        elif not self._over.is_set():
            is_fault = isinstance(plan, Fault)
            file.error = InputError(plan.reason, Place(file.load.name)) if is_fault else plan
        return worker

    def _started(self) -> Worker:
        with self._lock:
            if self._over.is_set():
                raise WorkerEnded
            worker = Worker()
            self._workers.add(worker)
        return worker

    def _checked(self, file: FileRun, worker: Worker, batch: Batch) -> Worker | None:
        """Run a batch until it is done or the worker ends, which costs only the task at hand."""
        worker.send(batch)
        for index in batch.indices:
            started = monotonic()
            try:
                file.record(index, worker.receive(self._noting((file.plan or [])[index].pending)))
            except WorkerEnded:
                if self._over.is_set():
                    raise
                worker.end()
                timed_out = monotonic() - started > 0.9 * self._seconds
                limit = f"the time limit of {self._seconds:g} s passed"
                file.record(index, Fault(limit if timed_out else "the worker process was ended"))
                return None
        return worker

    def _noting(self, claim: Verdict | None) -> Callable[[str], None]:
        def note(text: str) -> None:
            self._latest = claim, text

        note("")
        return note
