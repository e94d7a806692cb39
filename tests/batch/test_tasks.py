import pytest

from planner import UsageError
from planner.batch.tasks import read_tasks

pytestmark = pytest.mark.filterwarnings("ignore:.*(not used|skipped as)")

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


@pytest.mark.parametrize(
    ("content", "message"),
    [
        *(
            (f"problem,{slip}\np.pddl,1\n", f"tsv:1: .*did you mean '{meant}'")
            for slip, meant in [
                ("guarentee", "guarantee"),
                ("Strategies", "strategy"),
                ("Time limit (seconds)", "time_limit"),
                ("nmae", "name"),
                ("domian", "domain"),
            ]
        ),
        ("problme,guarantee\np.pddl,strong\n", "did you mean 'problem'"),
        ("problems\np.pddl\n", "did you mean 'problem'"),
        ("d.pddl,p.pddl\ndomain,problem\nd.pddl,q.pddl\n", "tsv:1: this task stands above"),
        ('problem,note\np.pddl,"\nq.pddl,"\nr.pddl,\n', "tsv:2: .*quote left open"),
        ('problem,note\np,"so\nq,\n', "tsv:2: .*quote left open"),
        ("problem,lenient\np.pddl,maybe\n", "lenient must be yes or no"),
    ],
)
def test_what_would_lose_a_row_or_a_column_is_refused(tmp_path, content, message):
    with pytest.raises(UsageError, match=message):
        read(tmp_path, content)


@pytest.mark.parametrize(
    "content",
    [
        "name,problem\n#1,p.pddl\n#2,q.pddl\n",
        "problem,name\np.pddl,a\nname,problem\nb,q.pddl\n",
        "Problem set 3\nproblem\np.pddl\nq.pddl\n",
        "Problem\nname;problem\na;p.pddl\nb;q.pddl\n",
        "# each domain and problem\np.pddl\nq.pddl\n",
        "problem,problem_id,objects,mean,expected_cost\np.pddl,1\nq.pddl,2\n",
    ],
)
def test_no_row_is_lost(tmp_path, content):
    assert [task.words for task in read(tmp_path, content)] == [("p.pddl",), ("q.pddl",)]


def test_what_is_passed_over_is_named(tmp_path):
    with pytest.warns(UserWarning, match="tasks.tsv: ") as caught:
        read(tmp_path, "Title\nname,problem,timeout\n#hard,p.pddl\n# a note\neasy,q.pddl,5\n")
    said = [str(each.message).partition("tsv: ")[2] for each in caught]
    assert said == ["columns not used: timeout", "lines skipped as titles or comments: 1, 3"]
