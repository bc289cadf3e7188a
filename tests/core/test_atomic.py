import errno
import os
import subprocess
import sys
import time

import pytest

from omicport.writers.atomic import atomic_path


def fill_the_disk(target):
    with atomic_path(target) as scratch:
        scratch.write_text("half")
        raise OSError(errno.ENOSPC, "No space left on device")


def test_a_failed_write_changes_nothing(tmp_path):
    (target := tmp_path / "out.csv").write_text("old")
    with pytest.raises(ValueError, match=r"out\.csv could not be written: No space left"):
        fill_the_disk(target)
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("out.csv", "old")]


def test_a_private_file_stays_private(tmp_path):
    (target := tmp_path / "out.csv").touch(0o600)
    mode = target.stat().st_mode
    with atomic_path(target) as scratch:
        assert scratch.stat().st_mode == mode
        scratch.write_text("new")
    assert (target.read_text(), target.stat().st_mode) == ("new", mode)


def test_a_new_file_is_made_as_any_other_in_its_folder(tmp_path):
    (tmp_path / "plain.csv").touch()
    with atomic_path(tmp_path / "out.csv") as scratch:
        assert scratch.parent == tmp_path.resolve()  # Windows gives a file the permissions of where it was made
    assert (tmp_path / "out.csv").stat().st_mode == (tmp_path / "plain.csv").stat().st_mode


def test_a_later_write_removes_what_a_killed_one_left(tmp_path):
    die_while_writing = """if True:
        import os, sys
        from omicport.writers.atomic import atomic_path
        with atomic_path(sys.argv[1]):
            os._exit(0)
    """
    subprocess.run([sys.executable, "-c", die_while_writing, tmp_path / "killed.csv"], check=True)
    assert len(list(tmp_path.iterdir())) == 1
    with atomic_path(tmp_path / "a.csv"), atomic_path(tmp_path / "b.csv"):  # the second leaves the first alone
        pass
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.csv", "b.csv"]


def test_another_machines_scratch_file_is_left_for_a_day(tmp_path):
    old, recent, users_own = ".omicport-00000000-1-a.csv", ".omicport-00000000-999999999-a.csv", ".omicport-notes"
    for name, hours in ((old, 25), (recent, 23), (users_own, 25)):
        (tmp_path / name).touch()
        os.utime(tmp_path / name, (time.time() - 3600 * hours,) * 2)
    with atomic_path(tmp_path / "a.csv"):
        pass
    assert {path.name for path in tmp_path.iterdir()} == {recent, users_own, "a.csv"}
