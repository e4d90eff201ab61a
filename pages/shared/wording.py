"""The core's messages name flags and commands. In the app, they name its own controls instead."""

import re

_READING = "That is set under “How to read it”, beside the box for the file."
_TRAINING = "A run's protocol and device are set on Train."
_BOXES = {
    "columns": ("How to read it", ""),
    "dates": ("Dates", _READING),
    "sheet": ("Sheet", _READING),
    "encoding": ("Encoding", _READING),
    "step": ("Step", _READING),
    "snapshots": ("Snapshots", _READING),
    "protocol": ("Protocol", _TRAINING),
    "model": ("Model", ""),
    "device": ("Device", _TRAINING),
    "trust-times": ("Trust far-off times", _READING),
}
_COMMANDS = {
    "runs": "Compare",
    "datasets": "Data",
    "missing": "Missing",
    "resume": "“Resume”",
    "update": "“Add new facts”",
    "undo": "“Undo the latest update”",
}
_PARTS = re.compile(
    rf"""
    (?<!\w)(?:'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|“[^”]*”)(?!\w)  # the user's own words, which stay
    | (?<![^\s(])--columns\ (?P<roles>(?:\w+=[^,=]+,)*\w+=(?:[^,=.]+?(?=\ \(give)|[^\s,.]+))
    | (?<![^\s(])--(?P<flag>{"|".join(_BOXES)})(?![\w-])(?:\ (?!takes|gives|has|its)(?P<value>\S*[^\s.,;)]))?
    | (?:[Tt]he\ command\ )?`(?P<command>{"|".join(_COMMANDS)})\b[^`]*`
    """,
    re.VERBOSE,
)


def in_app_words(message: str) -> str:
    places: dict[str, None] = {}

    def reword(part: re.Match[str]) -> str:
        if part["roles"]:
            places[_READING] = None
            pairs = (pair.split("=") for pair in re.split(r",(?=\w+=)", part["roles"]))
            return ", ".join(_box(f"{role.title()} column", column != "NAME" and column) for role, column in pairs)
        if part["flag"]:
            label, place = _BOXES[part["flag"]]
            places[place] = None
            return _box(label, part["value"])
        return _COMMANDS[part["command"]] if part["command"] else part[0]

    return " ".join([_PARTS.sub(reword, message), *filter(None, places)])


def _box(label: str, value: object) -> str:
    return f"“{label}: {value}”" if value else f"“{label}”"
