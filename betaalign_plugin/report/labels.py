"""Names cut to a length, so that they can still be told apart."""

from collections import defaultdict
from collections.abc import Mapping

_LEAST_ROOM = 6  # in which a start, a cut and an end still fit


def labels(names: Mapping[int, str], room: int) -> dict[int, str]:
    """By row. Where different names would still look the same, they end in their record's number."""
    short = _shortened(set(names.values()), room)
    meanings = defaultdict(list)
    for name, label in short.items():
        meanings[label].append(name)

    def label_of(row: int, name: str) -> str:
        if short[name] == name or len(meanings[short[name]]) == 1:
            return short[name]
        number = f" #{row + 1}"
        return _cut(short[name], room - len(number)) + number

    return {row: label_of(row, name) for row, name in names.items()}


def _shortened(names: set[str], room: int) -> dict[str, str]:
    """Names that start alike lose the middle of what they share, and their remainders are treated the same way."""
    short, head = {name: _cut(name, room) for name in names}, room // 3
    alike = defaultdict(list)
    for name in names:
        alike[name[:head]].append(name)
    for group in alike.values():
        longest = max(map(len, group))
        if len(group) == 1 or longest <= room or room < _LEAST_ROOM:
            continue
        shared, rest = _common_start(min(group), max(group)), room - head - 1
        resume = min(_last_word(shared, rest // 2), longest - rest)
        start, resume = (shared[:head] + "…", resume) if resume > head + 1 else (shared[:head], head)
        ends = _shortened({name[resume:] for name in group}, room - len(start))
        short |= {name: start + ends[name[resume:]] for name in group if len(name) > room}
    return short


def _common_start(first: str, second: str) -> str:
    return next((first[:at] for at, (one, other) in enumerate(zip(first, second, strict=False)) if one != other), first)


def _last_word(text: str, reach: int) -> int:
    """Where it starts, but no further than `reach` from the end."""
    start = len(text)
    while start > max(len(text) - reach, 0) and text[start - 1].isalnum():
        start -= 1
    return start


def _cut(name: str, room: int) -> str:
    return name if len(name) <= room else name[: room - 1] + "…"
