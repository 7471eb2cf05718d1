"""True alignments as the six text files and the dictionaries that `fairseq-preprocess` takes."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from dataclasses import asdict, dataclass
from pathlib import Path

from betaalign_plugin.alphabet import Alphabet
from betaalign_plugin.engines.transformer.languages import DASH, Source, Target, dictionaries, spelling
from betaalign_plugin.engines.transformer.segments import segments, whole
from betaalign_plugin.engines.transformer.weights import Scope
from betaalign_plugin.errors import InputError, OutputError, Warn, located
from betaalign_plugin.formats import check_letters, read_alignment
from betaalign_plugin.formats.output import drafted, make_folder

MANIFEST = "export.json"
EXPORT_FORMAT = 1
SPLITS = ("valid", "test", "train")
_LONGEST_SENTENCE = 1023  # fairseq's 1,024 positions, less the end mark
_HELD_OUT_STEP = 20  # of so many families, one is for validation and one for testing,
_MOST_HELD_OUT = 3000  # up to the size of the paper's test sets
Rows = list[str]  # of a true alignment


@dataclass(frozen=True)
class Export:
    folder: Path
    alphabet: Alphabet
    source: Source
    target: Target
    segment_size: int | None = None

    @property
    def texts(self) -> list[Path]:
        return [self.folder / f"{split}.{side}" for split in SPLITS for side in (self.source, self.target)]

    def write(self, families: Iterable[Rows], warn: Warn) -> None:
        """No file is put in place until all are written."""
        make_folder(self.folder)
        if strays := sorted({*self.folder.glob("train.*")} - {*self.texts}):
            raise OutputError(f"{strays[0]} is from an export in other languages; choose another folder")
        with drafted() as drafts, ExitStack() as opened:
            streams = {path.name: opened.enter_context(drafts.text(path)) for path in self.texts}
            counts, rows, longest = Counter[str](), set(), 0
            for split, sequences, *sentences in self._examples(families, warn):
                for side, sentence in zip((self.source, self.target), sentences, strict=True):
                    streams[f"{split}.{side}"].write(f"{' '.join(sentence)}\n")
                counts[split] += 1
                rows.add(len(sequences))
                longest = max(longest, *map(len, sequences))
            if len(counts) < len(SPLITS):
                raise InputError("needs three usable families or more: for validation, for testing and for training")
            tokens = dictionaries(self.source, self.target, self.alphabet.states)
            for side, words in zip((self.source, self.target), tokens, strict=True):
                # fairseq wants a count after each token. Equal ones keep a dictionary the same for all data.
                stream = opened.enter_context(drafts.text(self.folder / f"dict.{side}.txt"))
                stream.writelines(f"{word} 1\n" for word in words)
            scope = Scope(tuple(sorted(rows)), longest, self.segment_size)
            manifest = {"format": EXPORT_FORMAT, "source": self.source, "target": self.target, "sentences": counts}
            stream = opened.enter_context(drafts.text(self.folder / MANIFEST))
            stream.write(f"{json.dumps(manifest | asdict(scope))}\n")

    def _examples(self, families: Iterable[Rows], warn: Warn) -> Iterator[tuple[str, list[str], list[str], list[str]]]:
        """The split, the sequences and the two sentences of each. A family's segments stay in one split."""
        table, known = spelling(self.alphabet, self.alphabet.states), {*self.alphabet.states, DASH}
        left_out, kept = Counter[str](), 0
        for family in families:
            rows = [row.translate(table) for row in family]
            if self.target is Target.PAIRS and len(rows) != 2:
                raise InputError(f"the language Pairs is for two rows, but a family has {len(rows):,}; use Spaces")
            if len(rows) < 2 or not rows[0]:
                left_out["with nothing to align"] += 1
            elif not known.issuperset("".join(rows)):
                left_out["with ambiguous letters, which the dictionaries lack"] += 1
            else:
                examples = segments(rows, self.segment_size) if self.segment_size else [whole(rows)]
                written = [(letters, self.source.write(letters), self.target.write(part)) for letters, part in examples]
                if any(len(sentence) > _LONGEST_SENTENCE for _, *sentences in written for sentence in sentences):
                    left_out[f"with over {_LONGEST_SENTENCE:,} tokens, which a small `segment_size` avoids"] += 1
                    continue
                turn, place = divmod(kept, _HELD_OUT_STEP)
                split = SPLITS[min(place, 2) if turn < _MOST_HELD_OUT else 2]
                yield from ((split, *example) for example in written)
                kept += 1
        for cause, count in left_out.items():
            warn(f"left out {count:,} of {kept + left_out.total():,} families, {cause}")


def stored(paths: Iterable[Path], alphabet: Alphabet) -> Iterator[Rows]:
    for path in paths:
        alignment = read_alignment(path)
        with located(path):
            check_letters(alignment.records, alphabet)
        yield list(alignment.rows())
