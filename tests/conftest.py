import json
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import pytest


class Run(NamedTuple):
    code: int
    out: str
    err: str


class CommandLine:
    """Runs commands in this process, in an empty folder."""

    def __init__(self, capsys):
        self._capsys = capsys

    def __call__(self, command):
        from fastclust._cli.app import run

        code = run(command.split() if isinstance(command, str) else command)
        return Run(code, *self._capsys.readouterr())

    def json(self, command):
        run = self(f"{command} --format json")
        assert run.code == 0, run.err
        return json.loads(run.out)

    def in_own_process(self, command, stdin=None):
        """What it prints. Only there does Arrow start without pandas."""
        arguments = [sys.executable, "-m", "fastclust", *command.split()]
        run = subprocess.run(arguments, input=stdin, capture_output=True, text=True, check=True)
        return run.stdout

    def write(self, name, content, encoding="utf-8"):
        Path(name).write_bytes(content.encode(encoding) if isinstance(content, str) else content)

    def read(self, name):
        return Path(name).read_bytes()


@pytest.fixture
def cli(capsys, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    return CommandLine(capsys)
