import inspect
import json
import re
import shlex
import shutil
import subprocess
import sys

import pytest
from pycocotools.coco import COCO

from blender_tests.truth.data import ROOT
from sightline import api
from sightline.cli import main

REFERENCE = (ROOT / "docs" / "api.md").read_text(encoding="utf-8")


def examples(language):
    return "\n".join(re.findall(rf"```{language}\n(.*?)```", REFERENCE, re.DOTALL))


def test_the_examples_run(demo, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(demo, tmp_path / "demo"))
    subprocess.run([sys.executable, "-c", examples("python")], check=True, timeout=200)
    for line in examples("sh").splitlines():
        assert main(shlex.split(line)[1:]) == 0, line
    assert json.loads((tmp_path / "demo" / "camera.json").read_text())["warnings"] == []
    assert "There" in json.loads((tmp_path / "demo" / "seen.json").read_text())["seen"]


def test_the_dataset_script_runs(tmp_path):
    [script] = re.findall(
        r"```python\n(.*?)```", (ROOT / "docs" / "datasets.md").read_text(encoding="utf-8"), re.DOTALL
    )
    subprocess.run([sys.executable, "-c", script], check=True, timeout=200, cwd=tmp_path)
    found = COCO(tmp_path / "toys" / "annotations.json")
    assert len(script.splitlines()) <= 30 and {each["category_id"] for each in found.anns.values()} == {1, 2}
    assert [(tmp_path / "toys" / "images" / each["file_name"]).is_file() for each in found.imgs.values()] == [True] * 5


def test_the_reference_lists_every_function_with_its_arguments():
    functions = [name for name in api.__all__ if name.islower()]
    actual = {name: list(inspect.signature(getattr(api, name)).parameters) for name in functions}
    listed = re.findall(r"^\| `(\w+)\((.*?)\)`", REFERENCE, re.MULTILINE)
    assert {name: re.findall(r"\w+", arguments) for name, arguments in listed} == actual


def test_the_reference_lists_every_warning_code():
    rows = re.findall(r"^\| (`.*?) \|", REFERENCE.partition("### Warnings")[2].partition("\n## ")[0], re.MULTILINE)
    assert sorted(re.findall(r"\w+", " ".join(rows))) == sorted(api.Code)


@pytest.mark.parametrize("page", ["architecture.md", "internals.md", "testing.md"])
def test_the_files_that_a_page_names_exist(page):
    known = [path.as_posix() for top in ("addon", "blender_tests", "scripts") for path in (ROOT / top).rglob("*")]
    for name in re.findall(r"`(\w[\w/]*(?:\.py|/))`", (ROOT / "docs" / page).read_text(encoding="utf-8")):
        assert any(path.endswith(f"/{name.rstrip('/')}") for path in known), name


@pytest.mark.parametrize("page", [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))], ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, heading in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / path if path else page
        assert target.is_file(), path
        if heading:
            assert f"# {heading.replace('-', ' ')}\n" in target.read_text(encoding="utf-8").lower(), heading
