import errno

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
        scratch.write_text("new")
    assert (target.read_text(), target.stat().st_mode) == ("new", mode)
