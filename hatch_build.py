"""In the wheel, `core` and `pages` lie inside `chronopath`.

`core` imports itself relatively, but Streamlit's scripts cannot. Their imports are rewritten here, so that no process
loads a module under two names.
"""

import re
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class PackageImports(BuildHookInterface[Any]):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":
            return
        root, self._copies = Path(self.root), TemporaryDirectory()
        for number, file in enumerate([root / "chronopath.py", root / "app.py", *root.glob("pages/**/*.py")]):
            code = re.sub(r"(?m)^( *from )(core|pages)\b", r"\1chronopath.\2", file.read_text(encoding="utf-8"))
            copy = Path(self._copies.name, str(number))
            copy.write_text(code.replace("\nimport core\n", "\nfrom chronopath import core\n"), encoding="utf-8")
            name = "__init__.py" if file.stem == "chronopath" else file.relative_to(root).as_posix()
            build_data["force_include"][str(copy)] = name
