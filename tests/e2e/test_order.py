"""The order of files and the number of threads never change the output."""

import random
import re

import pytest
from harness import ROOT, Repository

FILE_MARKER = re.compile(r"^-- (.+) --\n", re.MULTILINE)


def files_of_some_cases(chance):
    """One monorepo, with a folder for each case."""
    files = {}
    for case in chance.sample(sorted((ROOT / "fixtures/cases").rglob("*.txtar")), 120):
        _, *parts = FILE_MARKER.split(case.read_text())
        names = parts[::2]
        if not any(":" in name or name.endswith(".toml") for name in names):
            files |= {f"{case.stem}/{name}": text for name, text in zip(names, parts[1::2], strict=True)}
    return files


@pytest.mark.parametrize("seed", [1, 2])
def test_order_and_threads_change_nothing(tmp_path, seed):
    chance = random.Random(seed)
    files = list(files_of_some_cases(chance).items())
    outputs = []
    for threads in ("1", "2", "7"):
        chance.shuffle(files)
        repo = Repository(tmp_path / threads).write(dict(files))
        repo.git("init")
        folders = dict.fromkeys(name.split("/")[0] for name, _ in files)
        outputs.append(repo.report(*folders, env={"PIPELINT_THREADS": threads}))
    assert len(outputs[0]["findings"]) > 20
    assert outputs[0] == outputs[1] == outputs[2]
