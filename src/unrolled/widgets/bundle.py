"""Join a widget's ES module and the files that it imports into one module.

anywidget loads a module from a string, where a relative import has nothing to be relative to.
So each imported file becomes a function that returns its exports, and appears once.
"""

import re
from pathlib import Path

IMPORT = re.compile(r'^import \{([^}]*)\} from "(\.[^"]+)";$', re.MULTILINE)
EXPORT = re.compile(r"^export (?=(?:async function|function|const|class) (\w+))", re.MULTILINE)
OTHER_IMPORT = re.compile(r"^import .*", re.MULTILINE)


def bundle(entry: Path) -> str:
    """The source of `entry`, with its own exports and no imports."""
    numbers: dict[Path, int] = {}
    parts: list[str] = []

    def link(path: Path, importers: tuple[Path, ...]) -> str:
        if path in importers:
            raise ValueError(f"{importers[-1].name} and {path.name} import each other.")

        def replace(statement: re.Match[str]) -> str:
            target = (path.parent / statement[2]).resolve()
            if target not in numbers:
                body = link(target, (*importers, path))
                exports = ", ".join(EXPORT.findall(body))
                numbers[target] = len(parts)
                parts.append(
                    f"const $module{len(parts)} = (() => {{\n"
                    f"{EXPORT.sub('', body)}return {{ {exports} }};\n}})();\n"
                )
            wanted = {name.split()[0] for name in statement[1].split(",") if name.strip()}
            if missing := wanted - set(EXPORT.findall(target.read_text(encoding="utf-8"))):
                raise ValueError(f"{path.name}: {target.name} does not export {min(missing)}.")
            return f"const {{{statement[1].replace(' as ', ': ')}}} = $module{numbers[target]};"

        source = IMPORT.sub(replace, path.read_text(encoding="utf-8"))
        if other := OTHER_IMPORT.search(source):
            raise ValueError(
                f'{path.name}: write `import {{ a, b }} from "./file.js";`, not `{other[0]}`.'
            )
        return source

    source = link(entry.resolve(), ())
    return "".join([*parts, source])
