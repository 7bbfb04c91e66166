import pytest

from pointspectrum.files import atomic


def test_a_failed_write_keeps_the_old_file_and_leaves_no_draft(tmp_path):
    path = tmp_path / "result.txt"
    path.write_text("old")
    with pytest.raises(OSError, match="full"), atomic(path) as draft:
        draft.write_text("half")
        raise OSError("full")
    assert [(each.name, each.read_text()) for each in tmp_path.iterdir()] == [("result.txt", "old")]
