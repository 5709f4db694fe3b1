"""What an object may be called."""

import re
from collections import Counter
from collections.abc import Iterable

MAX_NAME_LENGTH = 200

# Control characters, line separators, and code points that UTF-8 or XML cannot hold.
_UNWRITABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufffe\uffff]")


def check_name(name: object, kind: str = "name") -> None:
    """Refuse a name or a label that some export could not hold."""
    if not isinstance(name, str) or not name.strip():
        raise ValueError(f"an object's {kind} must be some text, not {name!r:.60}")
    if len(name) > MAX_NAME_LENGTH:
        raise ValueError(f"the {kind} {name[:30]!r}... is over {MAX_NAME_LENGTH} characters long")
    if _UNWRITABLE.search(name):
        raise ValueError(f"the {kind} {name!r} holds a line break or a control character")


def check_unique(names: Iterable[str]) -> None:
    for name, count in Counter(names).items():
        if count > 1:
            raise ValueError(f"{count} objects are named {name!r}; they may share a label instead")
