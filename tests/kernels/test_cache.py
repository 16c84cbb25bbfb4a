"""Cold, damaged, read-only and outdated caches, and other versions of Numba."""

import shutil
import zipfile

from tests.processes import ROOT, output, start

SMALL = "import fastclust as fc; print(fc.rand_score([0, 0, 1, 1], [0, 1, 1, 1]))"
NO_COMPILER = "from numba.core import compiler; compiler.compile_extra = None\n"
# File modes do not stop root, so the refusal is injected.
READ_ONLY = """
import pathlib
def refuse(*_, **__): raise PermissionError
pathlib.Path.mkdir = pathlib.Path.write_bytes = refuse
"""


def test_cold_processes_then_a_damaged_cache(tmp_path):
    racing = [start(SMALL, NUMBA_CACHE_DIR=tmp_path) for _ in range(3)]
    assert [output(process) for process in racing] == ["0.5"] * 3
    files = list(tmp_path.rglob("*.kernel"))
    assert files
    for file in files:
        file.write_bytes(file.read_bytes()[:-40] + bytes(40))
    assert output(start(SMALL, NUMBA_CACHE_DIR=tmp_path)) == "0.5"
    assert output(start(NO_COMPILER + SMALL, NUMBA_CACHE_DIR=tmp_path)) == "0.5"


def test_a_read_only_cache_is_read(tmp_path):
    assert output(start(READ_ONLY + SMALL, NUMBA_CACHE_DIR=tmp_path)) == "0.5"
    assert not list(tmp_path.iterdir())
    output(start(SMALL, NUMBA_CACHE_DIR=tmp_path))
    assert output(start(READ_ONLY + NO_COMPILER + SMALL, NUMBA_CACHE_DIR=tmp_path)) == "0.5"


def test_a_new_zip_runs_its_own_kernels_and_drops_the_old(tmp_path):
    code = """
import sys; sys.path.insert(0, "package.zip")
import fastclust as fc
print(".zip" in fc.__file__, fc.contingency_matrix([0, 0], [1, 1]).sum())
"""
    for step in (1, 3):
        with zipfile.ZipFile(tmp_path / "package.zip", "w") as archive:
            for path in (ROOT / "fastclust").rglob("*.py"):
                source = path.read_text("utf-8")
                source = source.replace("+ column] += 1", f"+ column] += {step}")
                archive.writestr(path.relative_to(ROOT).as_posix(), source)
        found = output(start(code, tmp_path, NUMBA_CACHE_DIR=tmp_path / "cache"))
        assert found == f"True {2 * step}"
        assert len({file.parent for file in tmp_path.rglob("*.kernel")}) == 1
    shutil.rmtree(tmp_path / "cache")


def test_a_numba_without_the_private_parts(tmp_path):
    code = """
import sys, numba
from numba.core import compiler
del compiler.CompileResult._reduce, compiler.CompileResult._rebuild
numba.njit(lambda: 0)()
kept = dict(sys.modules)
sys.modules["numba.core.compiler_lock"] = sys.modules["numba.core.cpu"] = None
from fastclust._kernels import compiling
sys.modules.update(kept)
"""
    assert output(start(code + SMALL, NUMBA_CACHE_DIR=tmp_path)) == "0.5"


def test_disabled_jit_is_named():
    process = start(SMALL, NUMBA_DISABLE_JIT=1)
    assert "RuntimeError: fastclust cannot run with NUMBA_DISABLE_JIT" in process.communicate()[0]
