import pytest

from planner import UsageError
from planner.batch.tasks import read_tasks

TWO = [("d.pddl", "é 1.pddl"), ("d.pddl", "p2.pddl")]


def read(tmp_path, content):
    path = tmp_path / "tasks.tsv"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_tasks(path)


@pytest.mark.parametrize(
    "content",
    [
        "domain\tproblem\nd.pddl\té 1.pddl\nd.pddl\tp2.pddl",
        "d.pddl\té 1.pddl\n# a note, with a comma\nd.pddl\tp2.pddl\n",
        "\ufeffDomain,Problem,,\r\n,,,\r\nd.pddl,é 1.pddl,,\r\n\r\nd.pddl, p2.pddl ,,\r\n",
        'sep=;\n"problem";"note";"domain"\n"é 1.pddl";"a;\nb";d.pddl\n;;\np2.pddl;;d.pddl\n',
        "My tasks, May\n\n;domain;problem\n;d.pddl;é 1.pddl\n;domain;problem\n;d.pddl;p2.pddl\n",
        "d.pddl;é 1.pddl\rd.pddl;p2.pddl\r".encode("cp1252"),
        "domain\tproblem\r\nd.pddl\té 1.pddl\r\nd.pddl\tp2.pddl\r\n".encode("utf-16"),
        "Tasks, May\nBy me, today\ndomain;problem;a, b, c\nd.pddl;é 1.pddl\nd.pddl;p2.pddl\n",
        "# domain,problem\nd.pddl,é 1.pddl\nd.pddl,p2.pddl\n",
        "# one problem a line\nd.pddl|é 1.pddl\nd.pddl|p2.pddl\n",
        "domain,problem,time (s; wall)\nd.pddl,é 1.pddl\nd.pddl,p2.pddl\n",
        'domain   problem\nd.pddl   "é 1.pddl"\nd.pddl   p2.pddl\n',
    ],
)
def test_every_way_to_save_the_list(tmp_path, content):
    assert [task.words for task in read(tmp_path, content)] == TWO


@pytest.mark.parametrize("header", ["", "problem\n"])
def test_a_comma_in_the_arguments_of_a_python_problem_parts_nothing(tmp_path, header):
    [task] = read(tmp_path, f"{header}mine.py:Mine:size=3,wet=True\n")
    assert task.words == ("mine.py:Mine:size=3,wet=True",)


def test_a_row_may_have_its_own_name_and_options(tmp_path):
    [task] = read(
        tmp_path, "name;domain;problem;Time limit;strategy;heuristic\na;;x;0,25E+01;BFS;\n"
    )
    assert (task.name, task.words) == ("a", ("x",))
    assert task.options == {"time_limit": 2.5, "strategy": "bfs"}


def test_windows_separators_are_understood(tmp_path):
    (tmp_path / "in").mkdir()
    (tmp_path / "in/p.pddl").touch()
    assert read(tmp_path, "in\\p.pddl\n")[0].problem == "in/p.pddl"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("domain\tproblem\n\n", "lists no tasks"),
        ("domain\tproblem\n\nd.pddl\n", "tsv:3: this row names no problem"),
        ("domain,problem\nd.pddl,p,1.pddl\n", "tsv:2: this row has more cells"),
        ("domain,task\na.pddl,b.pddl\n", "tsv:1: the header has no column named 'problem'"),
        ("a.pddl\tb.pddl\tyes\n", "needs a header"),
        ("domain\tproblem\tproblem\na\tb\tc\n", "two columns are named 'problem'"),
        ('domain,problem\nd,"p\nd,q\n', "quote left open"),
        ("problem\tmemory_limit\np\t4,096\n", "tsv:2: memory_limit '4,096' is ambiguous"),
        ("problem\ttime_limit\np\tsoon\n", "time_limit must be a number"),
        *(
            (f"problem\ttime_limit\np\t{cell}\n", "tsv:2: time_limit must be a number")
            for cell in ("inf", "nan", "1e400", "9" * 400)
        ),
        (b"PK\x03\x04\x00\x00", "not a text file"),
    ],
)
def test_a_bad_list_is_explained(tmp_path, content, message):
    with pytest.raises(UsageError, match=message):
        read(tmp_path, content)


@pytest.mark.shared
@pytest.mark.parametrize(
    ("name", "count"), [("cyclic", 90), ("strong", 25), ("small", 15), ("unsolvable", 5)]
)
def test_the_standard_lists_work_as_they_are(shared, name, count):
    tasks = read_tasks(shared / f"fond/{name}.tsv")
    assert len(tasks) == count
    assert all((task.folder / word).is_file() for task in tasks for word in task.words)
    assert all(len(task.words) == 2 and not task.options for task in tasks)


def test_a_row_may_set_the_objective_and_its_tolerance(tmp_path):
    path = tmp_path / "tasks.csv"
    path.write_text("problem,objective,tolerance\nvacuum,Expected-Cost,1e-3\n")
    assert read_tasks(path)[0].options == {"objective": "expected-cost", "tolerance": 0.001}
