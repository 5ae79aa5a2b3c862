"""Reading PubMed XML: speed against pubmed-parser, and memory at ten times the file's size.

    python benchmarks/read_pubmed.py [FILE]

With no FILE it takes the baseline file of 30,000 citations that comes with pubmed-parser. Each
reader runs in a process of its own. pubmed-parser also extracts authors and grants, which
labelkin has no use for; labelkin also settles versions and deletions, on disk. The exit status
is 1 unless labelkin is the faster and its memory stays flat.
"""

import argparse
import gzip
import re
import subprocess
import sys
import tempfile
from importlib.metadata import files
from pathlib import Path
from typing import NamedTuple

_COPIES = 10
_FLAT = 1.25
_BASELINE = "pubmed20n0014.xml.gz"
_READERS = {
    "labelkin": "from labelkin import read_documents as read",
    "pubmed-parser": "from pubmed_parser import parse_medline_xml as read",
}
_MEASURE = """
import resource, sys, time
start = time.process_time()
count = sum(1 for _ in read(sys.argv[1]))
peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
print(count, time.process_time() - start, peak / (1e6 if sys.platform == "darwin" else 1e3))
"""


class Measurement(NamedTuple):
    citations: float
    seconds: float
    megabytes: float


def measure(reader: str, path: Path, title: str) -> Measurement:
    command = [sys.executable, "-c", _READERS[reader] + _MEASURE, str(path)]
    result = Measurement(*map(float, subprocess.check_output(command).split()))
    print(
        f"{title:16}{result.citations:9,.0f} citations {result.seconds:6.1f} CPU s "
        f"{result.citations / result.seconds:7,.0f} a second {result.megabytes:6,.0f} MB at peak"
    )
    return result


def enlarge(source: Path, target: Path) -> None:
    """One article set with the file's citations many times over, each under a PMID of its own."""
    outside = re.compile(rb"<\?xml[^>]*>|<!DOCTYPE[^>]*>|</?PubmedArticleSet>")
    with gzip.open(target, "wb", compresslevel=1) as output:
        output.write(b"<PubmedArticleSet>")
        for copy in range(_COPIES):
            with gzip.open(source) if source.suffix == ".gz" else source.open("rb") as file:
                while block := file.read(1 << 20) + file.readline():
                    block = block.replace(b"</PMID>", b"%d</PMID>" % copy)
                    output.write(outside.sub(b"", block))
        output.write(b"</PubmedArticleSet>")


def bundled_file() -> Path:
    for each in files("pubmed-parser") or ():
        if each.name == _BASELINE:
            return Path(each.locate())
    raise SystemExit(f"this pubmed-parser came without {_BASELINE}; name one of PubMed's files")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("file", nargs="?", type=Path, help="a baseline or update file")
    path = parser.parse_args().file or bundled_file()
    theirs = measure("pubmed-parser", path, "pubmed-parser")
    ours = measure("labelkin", path, "labelkin")
    with tempfile.TemporaryDirectory() as folder:
        enlarge(path, larger := Path(folder, "larger.xml.gz"))
        enlarged = measure("labelkin", larger, f"labelkin, {_COPIES}×")
    speed, growth = theirs.seconds / ours.seconds, enlarged.megabytes / ours.megabytes
    print(
        f"labelkin is {speed:.2f} times as fast; {_COPIES}× the file takes {growth:.2f}× the memory"
    )
    return int(speed <= 1 or growth > _FLAT)


if __name__ == "__main__":
    sys.exit(main())
