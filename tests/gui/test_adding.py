import fdagui
from fdagui.data.edits import exclude
from fdagui.storage.reading import write_clean_table


def test_added_files_keep_runs_and_exclusions_and_can_be_undone(user, lines, tmp_path):
    data = fdagui.read(lines)
    write_clean_table(data.take(range(4, 24)), first := tmp_path / "first.csv")
    user.open(first)
    user.workspace.edit("exclude", exclude(user.workspace.data, [2]))
    user.run("knn(neighbours=1)")
    user.picks(lines)
    user.command("add_files")
    assert user.workspace.data.ids == (*data.ids[4:], *data.ids[:4])
    assert user.workspace.data.excluded == (2,)
    [entry] = user.workspace.finished
    assert user.workspace.is_stale(entry)
    user.command("undo")
    assert len(user.workspace.data) == 20 and not user.workspace.is_stale(entry)
