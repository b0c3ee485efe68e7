"""How the command line starts this package in an interpreter that need not have it installed.

    launch.py LIBRARY file PATH OPERATOR...
    launch.py LIBRARY shipped PATH ARGUMENT
    launch.py LIBRARY verify REQUEST
    launch.py LIBRARY capture REQUEST

It needs only the standard library, so that it can tell conform what else is missing.
"""

from __future__ import annotations

import ctypes
import faulthandler
import re
import runpy
import sys
from importlib.machinery import EXTENSION_SUFFIXES, ExtensionFileLoader, FileFinder, SourceFileLoader
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from conform.worker.abi import Request
    from conform.worker.serving import Backend

PACKAGE = Path(__file__).absolute().parent


class UncachedLoader(SourceFileLoader):
    def set_data(self, *_: object, **__: object) -> None:
        """Writes no __pycache__ into the install tree. Turning it off for all would slow PyTorch's import."""


def find_own_modules(folder: str) -> FileFinder:
    if not (Path(folder).is_relative_to(PACKAGE) and Path(folder).is_dir()):
        raise ImportError
    return FileFinder(folder, (UncachedLoader, [".py"]), (ExtensionFileLoader, EXTENSION_SUFFIXES))


def import_package() -> None:
    """By its path, since the folder around it may hold another interpreter's packages."""
    sys.path[:] = [folder for folder in sys.path if not Path(folder, "worker/abi.py").is_file()]
    sys.path_hooks.insert(0, find_own_modules)
    sys.path_importer_cache.pop(str(PACKAGE), None)
    source = str(PACKAGE / "__init__.py")
    spec = spec_from_file_location("conform", source, loader=UncachedLoader("conform", source))
    assert spec is not None and spec.loader is not None
    sys.modules["conform"] = module_from_spec(spec)
    spec.loader.exec_module(sys.modules["conform"])


def prefer_own_cxx_runtime(library: Path) -> None:
    """A process has one libstdc++, the first loaded. Conda's packages need theirs, which is often newer."""
    runtime = Path(sys.base_prefix, "lib/libstdc++.so.6")
    if runtime.is_file():
        provided = runtime.read_bytes()
        if all(version in provided for version in re.findall(rb"GLIBCXX_[\d.]+\0", library.read_bytes())):
            ctypes.CDLL(str(runtime))


def open_backend(request: Request, kind: str, path: str, *arguments: str) -> Backend:
    if kind == "shipped":
        backend: Backend = runpy.run_path(path)["open_backend"](*arguments, request)
        return backend
    from conform.worker.abi import require

    require("numpy", "NumPy")
    from conform.worker.file_backend import open_file

    return open_file(Path(path), arguments, request)


def main() -> int:
    if sys.version_info < (3, 10):  # noqa: UP036
        sys.exit(f"{sys.executable} is older than Python 3.10; set CONFORM_PYTHON to a newer one")
    library, *arguments = sys.argv[1:]
    # A backend that parses its command line must not meet ours.
    del sys.argv[1:]
    faulthandler.enable(all_threads=False)
    import_package()
    prefer_own_cxx_runtime(Path(library))
    if arguments[0] == "verify":
        from conform.verify import start

        return start(library, arguments[1])
    if arguments[0] == "capture":
        from conform.capturing import onnx

        return onnx.start(arguments[1])
    from conform.worker.abi import serve
    from conform.worker.debugging import refuse_breakpoints
    from conform.worker.loaded import watch_files

    if arguments[0] == "file":
        watch_files(library, Path(arguments[1]))
    refuse_breakpoints()
    return serve(library, lambda request: open_backend(request, *arguments).connect(request))


if __name__ == "__main__":
    sys.exit(main())
