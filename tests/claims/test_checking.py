"""Runs through real worker processes."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

import exactrisk as er
from exactrisk.claims.checking import check_all

# Each quotient is one call into a library, which takes many seconds and cannot be interrupted.
STUCK = "claim: " + " and ".join(f"(7^11000000 + {k})/3^20000000 > 0" for k in range(20))
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")


def written(folder, text, name="a.claims"):
    (folder / name).write_bytes(text.encode())
    return folder / name


def test_verdicts_come_in_file_order(tmp_path):
    text = "\ufeff" + "".join(f"claim “{k}”: {k} < 400\r\n" for k in range(500))
    report = er.check(written(tmp_path, text), jobs=2)
    assert [(claim.line, claim.label) for claim in report] == [(k + 1, str(k)) for k in range(500)]
    assert [claim.verdict for claim in report] == ["proved"] * 400 + ["refuted"] * 100
    assert not report.ok


def test_a_stuck_claim_is_undecided_and_the_others_go_on(tmp_path):
    report = er.check(
        written(tmp_path, f"claim: 1 = 1\n{STUCK}\nclaim: 2 = 2"), jobs=1, time_limit=1
    )
    assert [claim.verdict for claim in report] == ["proved", "undecided", "proved"]
    assert "time limit" in report[1].detail
    assert report.exit_code == 3


def test_a_broken_file_does_not_stop_the_rest(tmp_path):
    written(tmp_path, "claim: 1 = ", "a.claims")
    written(tmp_path, "let y = 1/0\nclaim: y = 1\nclaim: y = 2\nclaim: 1 = 2", "b.claims")
    (tmp_path / "c.claims").write_bytes(b"claim: 1 = 1\n# \x81")  # in no encoding that is read
    report = check_all([tmp_path])
    places = [(Path(error.place.file).name, error.place.line) for error in report.errors]
    assert places == [("a.claims", 1), ("b.claims", 1), ("c.claims", 0)]
    assert [claim.verdict for claim in report] == ["refuted"]
    assert report.exit_code == 2
    with pytest.raises(er.InputError, match=r"a\.claims:1"):
        er.check(tmp_path / "a.claims")


def test_a_file_past_the_limit_is_refused(tmp_path):
    with pytest.raises(er.LimitError, match="20 MB"):
        er.check(written(tmp_path, "#" * 20_000_001))


def busy_worker(command):
    """The worker of a running command, once it has spent two seconds on its claims."""
    for _ in range(600):
        for children in Path(f"/proc/{command.pid}/task").glob("*/children"):
            for pid in children.read_text().split():
                ticks = int(Path(f"/proc/{pid}/stat").read_text().split()[13])
                if ticks > 2 * os.sysconf("SC_CLK_TCK"):
                    return int(pid)
        time.sleep(0.1)
    raise AssertionError("no worker started")


def started(path):
    arguments = [sys.executable, "-m", "exactrisk", "check", "--jobs", "1", str(path)]
    return subprocess.Popen(arguments, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


@on_linux
def test_a_killed_worker_costs_one_verdict(tmp_path):
    command = started(written(tmp_path, f"claim: 1 = 1\n{STUCK}\nclaim: 2 = 2"))
    os.kill(busy_worker(command), signal.SIGKILL)
    assert "2 proved, 1 undecided" in command.communicate()[0]


@on_linux
def test_an_interruption_keeps_finished_verdicts_and_leaves_no_process(tmp_path):
    command = started(written(tmp_path, f"claim: 1 = 1\n{STUCK}"))
    worker = busy_worker(command)
    command.send_signal(signal.SIGINT)
    output, errors = command.communicate()
    assert "1 proved, 1 undecided" in output
    assert "Traceback" not in errors
    assert command.returncode == 130
    assert not Path(f"/proc/{worker}").exists()


def test_every_end_of_a_line_ends_a_comment():
    report = check_all([], jobs=1, text="claim: 1 = 1 # a\rclaim: 1 = 2 # b\u2028claim: 1 = 3")
    assert [each.verdict for each in report] == ["proved", "refuted", "refuted"]
