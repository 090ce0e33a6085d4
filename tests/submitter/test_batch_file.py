import pytest

from solvefarm import InputError
from submitter.batch_file import read_requests
from submitter.planning import drafts

CLEAN = "problem,groups,size,rounds,time_limit,priority\ngolfer,5,3,6..7,30s,2\ngolfer,4,4,5,,\n"
JOBS = [("5-3-6", 30, 2), ("5-3-7", 30, 2), ("4-4-5", 3600, 0)]


def read(tmp_path, text, name="jobs.csv", **defaults):
    path = tmp_path / name
    path.write_bytes(text.encode())
    rejected = []
    accounts = [each.account for each in drafts(read_requests(path, defaults), rejected)]
    return [(job.name, job.time_limit, job.priority) for job in accounts], rejected


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        CLEAN.replace(",", ";"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", " , "),
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.upper().replace("_", " "),
        CLEAN.replace("time_limit", "Budget"),
        CLEAN.replace("\n", "\n,,,,,\n\n"),
        CLEAN.replace("\n", ",,\n"),
        CLEAN.replace(",4,4,", ",4.0,4.0,"),
        "Tonight's problem list\n\n" + CLEAN,
        CLEAN.replace(",", ";").replace("30s", "30,00"),
        CLEAN.replace("priority", "priority,owner").replace(",2", ",2,night shift"),
        "sep=;\n" + CLEAN.replace(",", ";"),
    ],
)
def test_a_file_as_people_save_it_gives_the_same_jobs(tmp_path, text):
    assert read(tmp_path, text) == (JOBS, [])


def test_toml_gives_the_same_jobs(tmp_path):
    text = """
        problem = "golfer"
        [[job]]
        groups = 5
        size = 3
        rounds = "6..7"
        time-limit = "30s"
        priority = 2
        [[job]]
        groups = 4
        size = 4
        rounds = 5
    """
    assert read(tmp_path, text, "jobs.toml") == (JOBS, [])


def test_options_of_the_command_fill_in_what_a_row_leaves_out(tmp_path):
    jobs, _ = read(tmp_path, CLEAN, time_limit="5s", priority=9)
    assert jobs[1:] == [("5-3-7", 30, 2), ("4-4-5", 5, 9)]


def test_bad_rows_are_reported_by_number_and_good_ones_go_in(tmp_path):
    bad = "\ngolfer,0,3,2\n,5,3,2\nchess\ngolfer,5,3,2,soon\ngolfer,5,3,2,,,stray\n"
    jobs, rejected = read(tmp_path, CLEAN + bad)
    assert jobs == JOBS
    assert [message.split(", row ")[1][0] for message in rejected] == list("56789")


def test_a_number_that_could_be_read_two_ways_is_refused(tmp_path):
    text = "problem;groups;size;rounds;budget\ngolfer;5;3;7;1,5\ngolfer;5;3;7;1.200\n"
    jobs, (message,) = read(tmp_path, text)
    assert jobs == [("5-3-7", 1.5, 0)]
    assert "row 3: time_limit 1.200 could be thousands" in message


def test_paths_start_from_the_folder_of_the_batch_file(tmp_path):
    path = tmp_path / "jobs.csv"
    path.write_text("problem,file\nkakuro,puzzles/a.kakuro\n")
    (request,) = read_requests(path, {})
    assert request.inputs == {"files": [str(tmp_path / "puzzles" / "a.kakuro")]}


@pytest.mark.parametrize(
    ("text", "name", "cause"),
    [
        ("golfer,5,3,7\n", "a.csv", "no header row"),
        ("problem,prority\n", "a.csv", "unknown column 'prority'"),
        ("problem,size,Size\n", "a.csv", "column size twice"),
        ("problem = golfer", "a.toml", "not valid TOML"),
        ("[job]\nproblem = 'golfer'", "a.toml", r"\[\[job\]\]"),
        (CLEAN, "a.doc", "must end in"),
    ],
)
def test_a_file_that_cannot_be_read_at_all_says_why(tmp_path, text, name, cause):
    with pytest.raises(InputError, match=cause):
        read(tmp_path, text, name)
