import pytest

from regunits.cli.outdir import DRAFTS, LOCK, new_results
from regunits.errors import InputError
from regunits.plan.task import File, Out, task


def pretend_run(outdir, *products, reads=None, text="result", fail=False):
    tasks = [task("s", "id", a=reads, b=[Out(p) for p in products])]
    with new_results(outdir, tasks, {"scratch/table.tsv": ""}) as draft:
        for product in products:
            (draft / product).parent.mkdir(exist_ok=True)
            (draft / product).write_text(text)
        if fail:
            raise KeyboardInterrupt


def files(folder):
    own = {"pipeline_info", "pipeline_info/files.txt"}
    return {str(path.relative_to(folder)) for path in folder.rglob("*")} - own


def test_earlier_results_go_and_the_users_files_stay(tmp_path):
    pretend_run(tmp_path, "a/old.bed", "b/old.bed")
    (tmp_path / "a/mine.bed").write_text("mine")
    pretend_run(tmp_path, "new.bed", "scratch/passing.bed")
    assert files(tmp_path) == {"a", "a/mine.bed", "new.bed"}
    assert (tmp_path / "pipeline_info/files.txt").read_text() == "new.bed\n"


def test_a_run_that_fails_changes_nothing(tmp_path):
    pretend_run(tmp_path, "a.bed", "b.bed")
    with pytest.raises(KeyboardInterrupt):
        pretend_run(tmp_path, "a.bed", "c.bed", text="half", fail=True)
    assert files(tmp_path) == {"a.bed", "b.bed"}
    assert (tmp_path / "a.bed").read_text() == "result"
    assert (tmp_path / "pipeline_info/files.txt").read_text() == "a.bed\nb.bed\n"


def test_what_a_killed_run_left_blocks_nobody_and_goes(tmp_path):
    (tmp_path / DRAFTS / "draft").mkdir(parents=True)
    (tmp_path / LOCK).touch()
    pretend_run(tmp_path, "a.bed")
    assert files(tmp_path) == {"a.bed"}


@pytest.mark.parametrize("product", ["report.html", "report.html/page.html"])
def test_a_users_file_is_not_overwritten(tmp_path, product):
    (tmp_path / "report.html").write_text("mine")
    with pytest.raises(InputError, match=r"would overwrite report\.html"):
        pretend_run(tmp_path, product)
    assert (tmp_path / "report.html").read_text() == "mine"


def test_an_earlier_result_that_is_now_an_input_stays(tmp_path):
    pretend_run(tmp_path, "tracks/a.npz")
    pretend_run(tmp_path, "new.bed", reads=File(tmp_path / "tracks/a.npz"))
    assert (tmp_path / "tracks/a.npz").exists()
