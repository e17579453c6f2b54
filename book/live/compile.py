"""Turn an archive's Python into bytecode, which spares each reader's browser the work."""

import marshal
import re
import sysconfig
import warnings
from importlib.util import MAGIC_NUMBER, cache_from_source
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

# PEP 552: flags of 1 say "do not compare this with its source", so the hash after them is unused.
HEADER = MAGIC_NUMBER + (1).to_bytes(4, "little") + bytes(8)
# Test suites, C headers, and a second copy of z3's library.
UNUSED = re.compile(r"/(tests|benchmarks|include)/|\.so\.\d")


def compile_archive(source: str, result: str, keep_source: bool) -> None:
    warnings.simplefilter("ignore", SyntaxWarning)
    with ZipFile(source) as before, ZipFile(result, "w") as after:
        for name in before.namelist():
            if name.endswith("/") or UNUSED.search(name):
                continue
            files = {name: before.read(name)}
            if name.endswith(".py"):
                place = f"{sysconfig.get_path('purelib')}/{name}"
                code = HEADER + marshal.dumps(compile(files[name], place, "exec"))
                cached = {cache_from_source(name): code}
                files = files | cached if keep_source else {f"{name}c": code}
            for path, content in files.items():
                after.writestr(ZipInfo(path), content, ZIP_DEFLATED)  # No date, so builds repeat.
