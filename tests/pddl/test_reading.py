"""Files as people write them, and what is said about those with faults."""

import gc
import random
import re
import warnings
from pathlib import Path

import pytest

from planner import PddlError, PddlWarning, UsageError, load_pddl, parse_pddl
from tests.support.small_pddl import task, texts

DOMAIN = """\
(define (domain post)
  (:requirements :adl)
  (:types town - place)
  (:constants home - town)
  (:predicates (at ?p - place) (road ?a ?b - place) (tired))
  (:action go
    :parameters (?a ?b - place)
    :precondition (and (at ?a) (road ?a ?b) (not (tired)))
    :effect (and (not (at ?a)) (at ?b) (oneof (and) (tired))))
  (:action rest :parameters () :precondition (and) :effect (not (tired))))
"""
PROBLEM = """\
(define (problem one) (:domain post)
  (:objects mill café - place)
  (:init (at home) (road home mill) (road mill café))
  (:goal (at café)))
"""
CLEAN = parse_pddl(DOMAIN, PROBLEM).fingerprint


def edited(old, new):
    assert old in DOMAIN + PROBLEM
    return DOMAIN.replace(old, new), PROBLEM.replace(old, new)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("\n", " ; a comment with ) and (\r"),
        (" ", "\t\xa0"),
        (" (", "("),
        (" - ", " -"),
        (" ?", "?"),
        ("?b - place", "?b- place"),
        ("?a ?b - place", "?a - (either town place) ?b -(place)"),
        ("(define", '(in-package "PDDL") \ufeff(DEFINE'),
        ("(:requirements :adl)", ""),
        (":adl", ":durative-actions :fluents"),
        ("town - place", "town - place town - object place - place"),
        ("(:types town - place)", "(:types) (:types town - place place - town) (:functions)"),
        ("mill café - place", "café - place mill home café - place mill - town"),
        ("(at home)", "(road mill café) (at home) (AT Home) (not (tired)) (= home home) ()"),
        ("(at home)", "(and (and (at home)))"),
        (":parameters () :precondition (and)", ""),
        (":parameters () :precondition (and)", ":precondition :parameters"),
        (":parameters (?a ?b - place)", ":parameters (?a - place) :vars (?b - place)"),
        (":effect", ":effects"),
        ("(road ?a ?b - place)", "(road ?x ?x - place) (road ?a ?b)"),
        ("(not (tired)))\n", "(not (not (not (and (or (tired)))))))\n"),
        ("(oneof (and) (tired))", "(oneof () (oneof (tired) (and)) (tired))"),
        ("(oneof (and) (tired))", "(probabilistic 2/5 (and) .3 (tired) 0 (at ?a) 1e-2 (tired))"),
        ("(oneof (and) (tired))", "(labeled-oneof how (outcome fresh (and)) (outcome no (tired)))"),
        ("(:goal", "(:metric minimize (total-time)) (:goal"),
        ("(:goal", "(:constraints (and)) (:metric) (:goal"),
        ("post", "'Post Office'"),
        ("(domain post)", "(:domain post)"),
        ("(problem one) (:domain post)", "(:problem one) (domain post)"),
        ("(:objects mill", "(:types city - place) (:objects mill - city"),
        ("(:predicates", "(:predicates (= ?x ?y)"),
        (":parameters ()", ":parameters nil :observe ()"),
        ("(oneof (and) (tired))", "(labeled-oneof how (outcome fresh) (outcome no (tired)))"),
    ],
)
def test_another_spelling_is_the_same_task(old, new):
    assert parse_pddl(*edited(old, new), strict=True).fingerprint == CLEAN


@pytest.mark.parametrize(
    "encode",
    [
        *(
            pytest.param(lambda text, name=name: text.encode(name), id=name)
            for name in ("utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")
        ),
        lambda text: text.upper().replace("\n", "\r\n").encode() + b"\x1a",
        lambda text: "; 表示 (\n".encode("shift-jis") + b";\x85\xff\0)\n" + text.encode() + b"\0\0",
    ],
)
def test_any_encoding_is_the_same_task(tmp_path, encode):
    for name, text in {"d": DOMAIN, "p": PROBLEM, "both": PROBLEM + DOMAIN}.items():
        (tmp_path / name).write_bytes(encode(text))
    assert load_pddl(tmp_path / "d", str(tmp_path / "p"), strict=True).fingerprint == CLEAN
    assert load_pddl(tmp_path / "both", strict=True).fingerprint == CLEAN


@pytest.mark.parametrize(
    "name",
    ["at", "next", "increase", "unknown", "outcome", "exists", "when", "oneof", "a'b\"<c>", "ok?"],
)
def test_one_name_can_be_a_type_a_predicate_an_action_and_an_object(name):
    loaded = task(
        f"(:types {name}) (:predicates ({name} ?x ?y))"
        f"(:action {name} :parameters (?x - {name}) :effect (oneof ({name} ?x start) (and)))",
        f"(:objects {name} - {name} start)",
        goal=f"({name} {name} start)",
    )
    [(action, [(after, _), _])] = loaded.successors(loaded.initial)
    assert action.name == f"({name} {name})"
    assert loaded.is_goal(after)


def assert_points_at_marker(old, new, cause, **options):
    """The error must stand where the text has a `^`."""
    marked = edited(old, new)
    with pytest.raises(PddlError, match=re.escape(cause)) as caught:
        parse_pddl(*[text.replace("^", "") for text in marked], **options)
    file = int("^" in marked[1])
    lines = marked[file].partition("^")[0].split("\n")
    place = f"{['<domain>', '<problem>'][file]}:{len(lines)}:{len(lines[-1]) + 1}: "
    assert str(caught.value).startswith(place)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("(:types town - place)", "^(:types town - place", "'(:types' is never closed"),
        ("(and (at ?a) (road ?a ?b)", "^(and (at ?a) (road ?a ?b", "'(and' is never closed"),
        ("(:goal (at café)))", "(:goal (at café))) ^)", "')' closes nothing"),
        ("(:goal (at café)))", ") ^(:goal (at café))", "a ')' too many"),
        ("(:requirements", "(^:requirments", "did you mean ':requirements'?"),
        (":precondition (and)", "^:precondtion (and)", "did you mean ':precondition'?"),
        (":precondition (and)", ":effect (and) ^:effect (and)", "a second :effect"),
        (":precondition (and)", ":precondition (tired) ^(tired)", "write (and ...)"),
        (":precondition (and)", ":precondition (^(tired) (tired))", "write (and ...)"),
        ("(:goal (at café))", "(:goal (at café) ^(tired))", "write (and ...)"),
        ("(:action rest", "(:action ^:vars ()", "needs a name"),
        ("(?a ?b - place)", "(?a ?b - ^plaec)", "did you mean 'place'?"),
        ("café - place", "café - ^plaec", "did you mean 'place'?"),
        ("(:action go", "^// drive (:action go", "a comment starts with ';'"),
        ("(road ?a ?b)", "^(!= ?a ?b)", "write (not (= ...))"),
        ("(?a ?b - place)", "(?a ?b -^)", "expected a type"),
        ("(?a ?b - place)", "(?a ^b)", "a variable such as"),
        ("(?a ?b - place)", "(?a ?b ^?a)", "declared twice"),
        ("(at ?b)", "(at ^?c)", "the variable '?c' is not declared"),
        ("(at ?b)", "^(at ?b ?a)", "has 2 arguments here, but was declared with 1"),
        ("(at ?b)", "^(= ?a ?b)", "cannot change equality"),
        ("(at ?b)", "^(or (at ?b))", "'or' cannot stand in an effect"),
        ("(at ?b)", "^(oneof)", "at least one outcome"),
        ("(at ?b)", "(^one-of (at ?b) (and))", "did you mean 'oneof'?"),
        ("(at ?b)", "^(when (tired))", "takes a condition and an effect"),
        ("(at ?b)", "^(probabilistic 0.7 (tired) 0.7 (and))", "more than 1"),
        ("(at ?b)", "(probabilistic ^1/0 (tired))", "a probability"),
        ("(road ?a ?b)", "^(oneof (tired))", "cannot stand in a condition"),
        ("(at home)", "(at ^?x)", "the variable '?x' is not declared"),
        ("(at home)", "(= (f) 1) ^(= (f) 2)", "another value"),
        ("(:action go", "^(:derived (odd) (not (odd))) (:action go", "its own negation"),
        ("(:goal (at café))", "(:goal (at café)) ^(:goal (tired))", "a second :goal"),
        ("(:action go", "^(:process grow) (:action go", "processes and events"),
        ("(:action go", "^(:durative-action wait) (:action go", "durative"),
        (":precondition (and)", "^:observation (tired)", "sensing"),
        ("(at home)", "^(at 10 (tired))", "timed literals"),
        ("(at home)", "(= (where) ^home)", "object fluents"),
        ("(road ?a ?b)", "(< ^(total-time) 2)", "only in the :metric"),
        ("(road ?a ?b)", "^(increase (total-cost) 2)", "is an effect"),
        ("(at ?b)", "^(> (total-cost) 2)", "is a condition"),
        ("(at ?b)", "(assign (total-cost) ^?b)", "object fluents"),
        ("(road ?a ?b)", "^(always (tired))", "temporal operators outside :goal"),
        ("(:goal (at café))", "(:goal (always ^(once tired)))", "temporal operators other than"),
        ("(:goal (at café))", "(:goal (and (next (tired)) ^(until (tired))))", "two formulas"),
        ("(:goal (at café))", "(:goal (^allways (tired)))", "'always'"),
        ("(:goal (at café))", "(:goal (^allways (next (tired))))", "'always'"),
        ("(:goal (at café))", "(:goal (always (at ^?p)))", "is not declared"),
        ("(:goal (at café))", "(:goal ^(preference p (tired)))", "preferences"),
        ("(:goal", "(:constraints ^(preference p (sometime (tired)))) (:goal", "preferences"),
        ("(:goal", "(:constraints (within ^soon (tired))) (:goal", "a number of steps"),
        ("(:goal", "(:constraints (within ^-1 (tired))) (:goal", "a number of steps"),
        ("(:goal", "(:constraints (within ^1e9 (tired))) (:goal", "from 0 to 1,000"),
        ("(:goal", "(:constraints ^(within (tired))) (:goal", "a number of steps and one"),
        ("(:goal", "(:constraints ^(hold-after 3 (tired))) (:goal", "'hold-after'"),
        ("(:goal", "^(:metric (total-cost)) (:goal", "minimize"),
    ],
)
def test_a_fault_is_named_with_its_place(old, new, cause):
    assert_points_at_marker(old, new, cause)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("(at ?p - place)", "(at ?p - ^spot)", "the type 'spot' is not declared"),
        ("- place) (tired))", "- place) ^tired)", "lacks its brackets"),
        ("(:init", "(:init ^tired", "lacks its brackets"),
        ("(:domain post)", "(:domain ^mail)", "for the domain 'mail', but"),
        ("(:goal (at café)))", "(:goal (at café))) ^The end.", "outside (define"),
        ("(:goal (at café))", "(:goal ^tired)", "lacks its brackets"),
        ("(at home)", "(at home) (= (^height) 3)", "the function 'height' is not declared"),
        ("(:goal", "^(:length (:serial 9)) (:goal", "is ignored"),
    ],
)
def test_a_harmless_slip_is_one_warning_or_with_strict_an_error(old, new, cause):
    with pytest.warns(PddlWarning, match=re.escape(cause)) as caught:
        parse_pddl(*edited(old, new.replace("^", "")))
    assert [warning.filename for warning in caught] == [__file__]
    assert_points_at_marker(old, new, cause, strict=True)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("?b) (not (tired))", "?b) (not (^tierd))", "nothing makes it true; did you mean 'tired'?"),
        ("(at ?b)", "(^att ?b)", "nothing reads it; did you mean 'at'?"),
        (":effect (not (tired))", ":effect (not (^weary))", "nothing reads it"),
        ("(at home)", "(at home) (^weary)", "nothing reads it"),
        ("(at home)", "(at home) (unknown (^weary))", "nothing reads it"),
        ("(:goal (at café))", "(:goal (^in café))", "nothing makes it true"),
        ("(at ?b)", "(when (^wet) (at ?b))", "nothing makes it true"),
        (":precondition (and)", ":observe (^weary)", "nothing makes it true"),
        (
            "(:action go",
            "(:action a :precondition (^tierd) :effect (tierd)) (:action go",
            "one key",
        ),
        ("(:action go", "(:derived (^tierd) (at home)) (:action go", "did you mean 'tired'?"),
        ("(at home)", "(at ^hmoe)", "did you mean 'home'?"),
        ("(road mill café)", "(road mill ^inn) (road inn café)", "no variable can stand for it"),
        ("(road ?a ?b)", "(not (= ?b ^mil))", "did you mean 'mill'?"),
        ("mill café - place", "mill café ^#stops - place", "a comment starts with ';'"),
        ("(:init", "(:objects cat) (:init (at ^cat)", "not of the type"),
        (
            "(:action go",
            "(:types cat) (:action a :parameters (?c - cat) :effect (at ^?c)) (:action go",
            "not of the type",
        ),
        (
            "(:action go",
            "(:constants cat) (:action a :parameters (?p) :effect (road ?p ^cat)) (:action go",
            "not of the type",
        ),
        ("town - place", "town - place inn - ^palce", "did you mean 'place'?"),
        ("(at home)", "(at home) ^(not (at home))", "given as true as well"),
        ("(at home)", "(at home) (probabilistic 0.5 ^(not (at home)))", "given as true as well"),
        ("(:goal", "(:metric minimize ^(toll)) (:goal", "nothing increases it"),
        (":adl", ":adl ^:open-world", "taken to be false"),
        (":adl", ":adl ^:true-negation", "taken to be false"),
        (":adl", ":adl ^:conformant", "would see every outcome"),
        ("(:goal (at café)))", "(:goal (at café))) ^(not (tired))", "outside (define"),
    ],
)
def test_a_slip_that_can_change_the_answer_is_refused_unless_lenient(old, new, cause):
    with warnings.catch_warnings(action="error"):
        assert_points_at_marker(old, new, cause)
        assert_points_at_marker(old, new, "--lenient")
    with pytest.warns(PddlWarning) as caught:
        parse_pddl(*edited(old, new.replace("^", "")), lenient=True)
    assert len(caught) == 1


FARES = """(:types town mode) (:predicates (g)) (:functions (fare ?t - town ?m - mode))
    (:constants ash - town bus - mode) (:derived (safe) (g))
    (:action a :effect (and (g) (increase (total-cost) ({} ash bus))))"""


@pytest.mark.filterwarnings("ignore::planner.PddlWarning")
@pytest.mark.parametrize(
    ("read", "init", "cause"),
    [
        ("frae", "(= (fare ash bus) 1)", "gives it no value; did you mean 'fare'"),
        ("fare", "(= (frae ash bus) 1)", "nothing reads this value; did you mean 'fare'"),
        ("fare", "(= (fare ash) 1)", "has 1 argument here"),
        ("fare", "(= (fare bus ash) 1)", "not of the type"),
        ("fare", "(= (fare ahs bus) 1)", "the constant 'ahs'"),
        ("fare", "(= (fare ash bus) 1) (safe)", "derived predicate 'safe' cannot be set"),
        ("fare", "(= (fare ash bus) 1) (not (safe))", "derived predicate 'safe' cannot be set"),
    ],
)
def test_a_slip_that_would_lose_a_value_is_refused(read, init, cause):
    parts = FARES.format(read), "(:metric minimize (total-cost))", init, "(safe)"
    with pytest.raises(PddlError, match=cause):
        task(*parts, strict=False)
    assert task(*parts, strict=False, lenient=True).ground.domain_name == "d"


@pytest.mark.parametrize(
    ("declaration", "domain", "init"),
    [
        ("(:predicates (lit))", "(:action a :precondition (lit) :effect (g))", "(lit)"),
        (
            "(:predicates (step2))",
            """(:predicates (step1)) (:action a :precondition (step1) :effect (step2))
            (:action b :precondition (step2) :effect (g))""",
            "(step1)",
        ),
        (
            "(:constants hurt dead - status)",
            """(:types status man) (:constants al - man) (:predicates (is ?m - man ?s - status))
            (:action a :parameters (?m - man) :precondition (is ?m hurt)
              :effect (oneof (g) (is ?m dead)))""",
            "(is al hurt)",
        ),
        ("(:functions (f))", "(:action a :effect (increase (total-cost) (f)))", "(= (f) 3)"),
    ],
)
def test_a_name_that_is_used_consistently_is_read_as_if_declared(declaration, domain, init):
    rest = "(:metric minimize (total-cost))", init, "(g)"
    with pytest.warns(PddlWarning, match="is not declared"):
        loaded = task(f"(:predicates (g)) {domain}", *rest, strict=False)
    assert (
        loaded.fingerprint == task(f"(:predicates (g)) {declaration} {domain}", *rest).fingerprint
    )


def test_no_single_misspelt_name_gives_another_task():
    """Each name in turn, at one place, with two letters swapped."""
    refused = 0
    for which, text in enumerate((DOMAIN, PROBLEM)):
        for word in re.finditer(r"(?<![:?\w-])[a-zé]{2,}", text):
            pair, at = [DOMAIN, PROBLEM], word.start()
            pair[which] = text[:at] + text[at + 1] + text[at] + text[at + 2 :]
            try:
                with warnings.catch_warnings(action="ignore"):
                    loaded = parse_pddl(*pair)
            except PddlError:
                refused += 1
            else:
                assert loaded.fingerprint == CLEAN or text[:at].endswith(":action "), pair
    assert refused > 30


def test_an_unknown_requirement_gets_advice_even_under_strict():
    with pytest.warns(PddlWarning, match="did you mean ':typing'"):
        assert parse_pddl(*edited(":adl", ":typng"), strict=True).fingerprint == CLEAN


@pytest.mark.parametrize("spelling", [" - place", " -place", "- place", " - (either place)", ""])
def test_a_missing_type_passes_if_objects_and_variables_agree_on_it(spelling):
    domain = DOMAIN.replace("(:types town - place)", "").replace(" - place", spelling)
    with pytest.warns(PddlWarning, match="the type 'place' is not declared") as caught:
        loaded = parse_pddl(domain.replace("- town", "- place"), PROBLEM)
    assert len(caught) == 1
    assert loaded.fingerprint == CLEAN


def test_warnings_do_not_flood():
    with pytest.warns(PddlWarning) as caught:
        task(init=" ".join(f"(p{i})" for i in range(500)), strict=False, lenient=True)
    assert len(caught) == 21
    assert "left out" in str(caught[-1].message)


def test_places_are_right_far_into_a_file():
    facts = "(p) ; (\r\n" * 40_000
    with pytest.raises(PddlError, match=r"^<problem>:40001:6: "):
        task("(:predicates (p))", init=f"{facts}(p)  (p p)")


def test_what_is_not_a_pair_of_pddl_files_is_refused(tmp_path):
    files = {"empty": b"; nothing\n", "zip": b"PK\3\4\0\0\0\1", "html": b"<!doctype html>"}
    files |= {"domain": DOMAIN.encode(), "problem": PROBLEM.encode()}
    files["three"] = (DOMAIN + PROBLEM * 2).encode()
    for name, data in files.items():
        (tmp_path / name).write_bytes(data)
    for names, cause in {
        "missing": "missing: cannot read",
        ".": "a folder",
        "empty": "empty",
        "zip": "binary",
        "html": r"html:1:1: expected \(define",
        "domain": "give the problem file too",
        "domain domain": "expected a problem",
        "problem problem": "expected a domain",
        "problem domain": "give the domain first",
        "three": "a second problem",
    }.items():
        with pytest.raises(PddlError, match=cause):
            load_pddl(*[tmp_path / name for name in names.split()])
    assert gc.isenabled()


def test_paths_and_texts_are_not_confused():
    with pytest.raises(UsageError, match="parse_pddl takes text"):
        load_pddl(*texts())
    with pytest.raises(UsageError, match="takes text"):
        parse_pddl(Path("domain.pddl"))


def mutated(text, rng):
    tokens = re.findall(r"[()]|[^\s()]+", re.sub(";.*", "", text))
    words = "- ? ?x () (and) not oneof when forall either = -1 1e999 : :effect (total-cost) (())"
    for _ in range(rng.randint(1, 2)):
        start = end = rng.randrange(len(tokens))
        while tokens[start : end + 1].count("(") > tokens[start : end + 1].count(")"):
            end += 1
            if end >= len(tokens):
                break
        piece = tokens[start : end + 1]
        if piece != [")"]:
            other = rng.choice([word for word in tokens if word not in "()"] or ["x"])
            options = [[], piece * 2, [other], [rng.choice(words.split())], ["(", *piece, ")"]]
            tokens[start : end + 1] = rng.choice(options) or [" "]
    return " ".join(tokens)


def test_mutated_files_load_or_raise_a_pddl_error():
    rng = random.Random(0)
    folders = sorted((Path(__file__).parent / "cases").glob("*/domain.pddl"))
    pairs = [[x.read_text("utf-8"), x.with_stem("problem").read_text("utf-8")] for x in folders]
    refusals = []
    for _ in range(1000):
        pair, which = list(rng.choice(pairs)), rng.random() < 0.3
        pair[which] = mutated(pair[which], rng)
        with warnings.catch_warnings(action="ignore"):
            try:
                loaded = parse_pddl(*pair)
            except PddlError as error:
                refusals.append(error)
            else:
                loaded.successors(loaded.initial)
    assert 100 < len(refusals) < 900
    assert all(error.line and error.column for error in refusals)
