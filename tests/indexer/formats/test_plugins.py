import os
import subprocess
import sys

PLUGIN = """
from labelkin import Document

class Shouted:
    def recognises(self, file):
        return file.head.startswith(b"id,text")

    def documents(self, file):
        for number, line in enumerate(file.lines(), 1):
            file.position = f"line {number}"
            yield Document(text=line.strip().upper()) if line.strip() else file.rejected("blank")
"""
ENTRY_POINTS = "[labelkin.formats]\nshouted = shouted:Shouted\nbroken = absent_module\n"


def python(*arguments, path=""):
    environment = os.environ | {"PYTHONPATH": str(path)}
    return subprocess.run(
        [sys.executable, *arguments], capture_output=True, text=True, env=environment
    )


def test_a_plugin_comes_before_the_built_in_formats(saved):
    site = saved(PLUGIN, "site/shouted.py").parent
    saved("Name: shouted\nVersion: 1\n", "site/shouted-1.dist-info/METADATA")
    saved(ENTRY_POINTS, "site/shouted-1.dist-info/entry_points.txt")
    result = python("-m", "labelkin", "convert", saved("id,text\n\n"), path=site)
    assert '"text":"ID,TEXT"' in result.stdout
    assert "cannot load the format 'broken'" in result.stderr
    assert result.stderr.endswith("input, line 2: blank\n")


def test_json_lines_load_no_heavy_library(saved):
    script = """import labelkin, sys; list(labelkin.read_documents(sys.argv[1]))
print({"lxml", "openpyxl", "rdflib", "ijson", "numpy"} & set(sys.modules))"""
    assert python("-c", script, saved('{"text": "a"}')).stdout == "set()\n"
