"""Numba's compiler, without the work that kernels do not need.

Numba optimizes each helper and generates its machine code, then does both again in every caller.
Ours are always inlined, so here only kernels are. This leans on private parts of Numba, so a newer
release than has been tested gets the usual compiler.
"""

from typing import Any

import numba

_NEWEST_TESTED = (0, 68)
# These serve closures and whole-array expressions, which kernels do not have.
_IDLE_PASSES = ("InlineClosureLikes", "NopythonRewrites")


def _compilers() -> tuple[Any, Any]:
    from numba.core import codegen, compiler

    library: Any = codegen.JITCodeLibrary
    usual: Any = compiler.Compiler

    class KernelLibrary(library):  # type: ignore[misc]
        def _optimize_functions(self, module: Any) -> None:
            """The passes over the whole module repeat these."""
            module.data_layout = self._codegen._data_layout

    class HelperLibrary(library):  # type: ignore[misc]
        def _optimize_final_module(self) -> None:
            self._shared_module = self._final_module.clone()
            _set_linkage(self._shared_module, "linkonce_odr")
            _set_linkage(self._final_module, "available_externally")

    def compiler_with(library_class: Any) -> Any:
        class Compiler(usual):  # type: ignore[misc]
            def define_pipelines(self) -> Any:
                self.state.library = library_class(self.state.targetctx.codegen(), "fastclust")
                self.state.library.enable_object_caching()
                (manager,) = super().define_pipelines()
                manager.passes = [p for p in manager.passes if p[0].__name__ not in _IDLE_PASSES]
                manager.finalize()
                return [manager]

        return Compiler

    return compiler_with(KernelLibrary), compiler_with(HelperLibrary)


def _set_linkage(module: Any, linkage: str) -> None:
    for function in module.functions:
        if not function.is_declaration and function.linkage.name != "internal":
            function.linkage = linkage


FOR_KERNELS: dict[str, Any] = {}
FOR_HELPERS: dict[str, Any] = {}
if numba.version_info.short <= _NEWEST_TESTED:
    FOR_KERNELS["pipeline_class"], FOR_HELPERS["pipeline_class"] = _compilers()
