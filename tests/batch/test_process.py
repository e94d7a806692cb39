import sys
from threading import Event

from planner.batch.process import run_limited
from tests.support.processes import eventually, is_gone


def shell(tmp_path, script, seconds=30, megabytes=1000):
    command = ["sh", "-c", script]
    return run_limited(command, folder=tmp_path, seconds=seconds, megabytes=megabytes, stop=Event())


def test_output_and_exit_code_come_back(tmp_path):
    ended = shell(tmp_path, r"printf 'a\377'; echo b >&2; exit 3")
    assert (ended.code, ended.limit, ended.stdout, ended.complaint()) == (3, None, "a\ufffd", "b")


def test_the_time_limit_ends_every_process_even_those_that_resist(tmp_path):
    own_group = f"{sys.executable} -Sc 'import os, time; os.setpgid(0, 0); time.sleep(60)'"
    ended = shell(tmp_path, f"trap '' TERM; sleep 60 & echo $!; {own_group} & echo $!; wait", 0.5)
    assert (ended.limit, ended.code) == ("time", -9)
    assert len(ended.stdout.split()) == 2
    eventually(lambda: all(map(is_gone, ended.stdout.split())))


def test_nothing_outlives_a_command_that_ends_by_itself(tmp_path):
    ended = shell(tmp_path, "sleep 60 & echo $!")
    assert (ended.limit, ended.code) == (None, 0)
    eventually(lambda: is_gone(int(ended.stdout)))


def test_the_memory_of_all_processes_counts_together(tmp_path):
    holder = f"""{sys.executable} -Sc 'import time; held = b"x" * 2**26; time.sleep(60)'"""
    assert shell(tmp_path, f"{holder} & {holder} & wait", megabytes=110).limit == "memory"
