"""Installs and starts real search servers, for the tests and for trying things by hand.

    python -m tests.support.servers elasticsearch-9 --port 9200    serve until Ctrl-C
    python -m tests.support.servers opensearch-3 -- pytest         run with LABELKIN_TEST_URL set
    python -m tests.support.servers any -- pytest                  an installed server, or Docker

Elasticsearch is Elastic's own minimal build, fetched with Maven; OpenSearch is conda-forge's,
fetched with micromamba. The data lasts as long as the server runs.
"""

import argparse
import os
import re
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
import urllib.request
from contextlib import contextmanager, suppress
from pathlib import Path

VERSIONS = {
    "elasticsearch-9": "9.1.4",
    "elasticsearch-8": "8.19.4",
    "opensearch-3": "3.5.0",
    "opensearch-2": "2.19.1",
}
CHECKOUT = Path(__file__).parents[2]

# Neither server runs as root, and root's checkout may be closed to everyone else.
_IS_ROOT = hasattr(os, "geteuid") and os.geteuid() == 0
_NOBODY = 65534
_DEFAULT_FOLDER = "/opt/labelkin-servers" if _IS_ROOT else CHECKOUT / ".servers"
FOLDER = Path(os.environ.get("LABELKIN_TEST_SERVERS", _DEFAULT_FOLDER))

_SETTINGS = """
discovery.type: single-node
network.host: 127.0.0.1
http.port: {port}
transport.port: 0
path.data: {work}/data
path.logs: {work}/logs
cluster.routing.allocation.disk.threshold_enabled: false
"""
_JAVA = "openjdk=21"  # OpenSearch 2 does not start on 24 or later.
_START_SECONDS = 180


def install(name):
    """Fetch the server, and a Java for it, unless they are there already."""
    if (FOLDER / name / "installed").exists():
        return
    target, version = FOLDER / name, VERSIONS[name]
    shutil.rmtree(target, ignore_errors=True)
    FOLDER.mkdir(parents=True, exist_ok=True)
    if name.startswith("opensearch"):
        _from_conda_forge(target, f"opensearch={version}", _JAVA)
        (_home(name) / "plugins").mkdir(exist_ok=True)
    else:
        artifact = f"org.elasticsearch.distribution.integ-test-zip:elasticsearch:{version}:zip"
        options = [f"-Dartifact={artifact}", f"-DoutputDirectory={target}"]
        options.append(f"-DmarkersDirectory={target}/markers")
        _fetch_with("mvn", "--quiet", "--batch-mode", "dependency:unpack", *options)
        if _java(name) is None:
            _from_conda_forge(target / "java", _JAVA)
    (target / "installed").touch()


class LocalServer:
    """One node on loopback. It keeps its port and its data over `kill` and `start`."""

    def __init__(self, name, work, *, port=None, heap=None):
        port = port or _free_port()
        self.url = f"http://127.0.0.1:{port}"
        self._name, self._work, self._process = name, work, None
        self._make = name.partition("-")[0]
        config = work / "config"
        shutil.copytree(_home(name) / "config", config)
        settings = _SETTINGS.format(port=port, work=work)
        if self._make == "elasticsearch":
            settings += "xpack.security.enabled: false\n"
        (config / f"{self._make}.yml").write_text(settings)
        # The stock options write logs into the installation, which this user may not own.
        stock = (config / "jvm.options").read_text().splitlines()
        options = [line for line in stock if not re.search("gc.log|-Xm[sx]|HeapDump", line)]
        options += [f"-Xms{heap or '512m'}", f"-Xmx{heap or '512m'}"]
        if heap is None:  # Starts in half the time, and searches at half the speed.
            options.append("-XX:TieredStopAtLevel=1")
        (config / "jvm.options").write_text("\n".join(options))
        for folder in ("data", "logs", "tmp"):
            (work / folder).mkdir()
        if _IS_ROOT:
            for path in (work, *work.rglob("*")):
                os.chown(path, _NOBODY, _NOBODY)

    def start(self):
        prefix = "ES" if self._make == "elasticsearch" else "OPENSEARCH"
        environment = {
            "PATH": os.defpath,
            f"{prefix}_JAVA_HOME": str(_java(self._name)),
            f"{prefix}_PATH_CONF": str(self._work / "config"),
            f"{prefix}_TMPDIR": str(self._work / "tmp"),
        }
        user = {"user": _NOBODY, "group": _NOBODY, "extra_groups": []} if _IS_ROOT else {}
        log = self._work / "output.log"
        with log.open("w") as output:
            self._process = subprocess.Popen(
                ["bash", _home(self._name) / "bin" / self._make],
                cwd=self._work,
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
                **user,
            )
        deadline = time.monotonic() + _START_SECONDS
        while self._process.poll() is None and time.monotonic() < deadline:
            health = f"{self.url}/_cluster/health?wait_for_status=yellow&timeout=1s"
            with suppress(OSError), urllib.request.urlopen(health, timeout=5):
                return
            time.sleep(0.2)
        raise RuntimeError(f"{self._name} did not start:\n{log.read_text()[-3000:]}")

    def kill(self):
        if self._process is not None:
            with suppress(ProcessLookupError):
                os.killpg(self._process.pid, signal.SIGKILL)
            self._process.wait()
            self._process = None


@contextmanager
def local_server(name, *, port=None, heap=None):
    install(name)
    with tempfile.TemporaryDirectory(prefix=f"{name}-", ignore_cleanup_errors=True) as work:
        server = LocalServer(name, Path(work), port=port, heap=heap)
        try:
            server.start()
            yield server
        finally:
            server.kill()


@contextmanager
def any_server():
    """The URL in LABELKIN_TEST_URL, or an installed server's, or Docker's; or else None."""
    installed = [name for name in VERSIONS if (FOLDER / name / "installed").exists()]
    if url := os.environ.get("LABELKIN_TEST_URL"):
        yield url
    elif installed:
        with local_server(installed[0]) as server:
            yield server.url
    elif shutil.which("docker") and _succeeds("docker", "info"):
        with _dockerised_server() as url:
            yield url
    else:
        yield None


@contextmanager
def _dockerised_server():
    port = _free_port()
    compose = ["docker", "compose", "--file", CHECKOUT / "docker" / "compose.yaml"]
    compose += ["--project-name", f"labelkin-test-{port}"]
    environment = os.environ | {"ELASTICSEARCH_PORT": str(port)}
    try:
        subprocess.run([*compose, "up", "--wait", "elasticsearch"], env=environment, check=True)
        yield f"http://127.0.0.1:{port}"
    finally:
        subprocess.run([*compose, "down", "--volumes"], env=environment, check=False)


def _home(name):
    if name.startswith("opensearch"):
        return FOLDER / name / "libexec" / "opensearch"
    return FOLDER / name / f"elasticsearch-{VERSIONS[name]}"


def _java(name):
    """The oldest Java that is new enough, since the server was tested on the older ones."""
    if name.startswith("opensearch"):
        return FOLDER / name / "lib" / "jvm"
    homes = [FOLDER / name / "java/lib/jvm", *Path("/usr/lib/jvm").glob("*")]
    homes += map(Path, filter(None, [os.environ.get("JAVA_HOME")]))
    versions = {
        int(re.search(r'JAVA_VERSION="(\d+)', (home / "release").read_text())[1]): home
        for home in homes
        if (home / "release").is_file()
    }
    least = 17 if name == "elasticsearch-8" else 21
    return versions.get(min((each for each in versions if each >= least), default=None))


def _from_conda_forge(prefix, *packages):
    _fetch_with("micromamba", "create", "-q", "-y", "-p", prefix, "-c", "conda-forge", *packages)


def _fetch_with(program, *arguments):
    if not shutil.which(program):
        raise RuntimeError(f"this server is fetched with `{program}`; install that first")
    subprocess.run([program, *arguments], cwd=FOLDER, stdout=sys.stderr, check=True)


def _succeeds(*command):
    return subprocess.run(command, capture_output=True, check=False).returncode == 0


def _free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def _use(url, command):
    if command:
        return subprocess.call(command, env=os.environ | {"LABELKIN_TEST_URL": url or ""})
    if url is None:
        return "no server is installed; name one"
    print(url, flush=True)
    return signal.pause()


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("server", choices=[*VERSIONS, "any"])
    parser.add_argument("--port", type=int, help="default: a free one")
    parser.add_argument("--heap", help="such as 2g, for real work; default: small, quick to start")
    parser.add_argument("--install-only", action="store_true")
    split = sys.argv.index("--") if "--" in sys.argv else len(sys.argv)
    options, command = parser.parse_args(sys.argv[1:split]), sys.argv[split + 1 :]
    for each in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(each, lambda number, _: sys.exit(128 + number))
    if options.server == "any":
        with any_server() as url:
            return _use(url, command)
    if options.install_only:
        return install(options.server)
    with local_server(options.server, port=options.port, heap=options.heap) as server:
        return _use(server.url, command)


if __name__ == "__main__":
    sys.exit(main())
