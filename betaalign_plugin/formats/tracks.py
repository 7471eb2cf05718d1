"""Stockholm's lines on columns and residues, where Biopython's reader puts them."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from Bio.Align import MultipleSeqAlignment
from Bio.AlignIO.StockholmIO import StockholmIterator
from Bio.SeqRecord import SeqRecord

from betaalign_plugin.alignment.markup import Markup

_OF_RESIDUES = StockholmIterator.pfam_gr_mapping
_KEYS = {  # by kind and tag; any other is "GR:tag" or "GC:tag"
    **{("GR", tag): key for tag, key in _OF_RESIDUES.items()},
    **{("GC", f"{tag}_cons"): key for tag, key in _OF_RESIDUES.items()},
    **{("GC", tag): key for tag, key in StockholmIterator.pfam_gc_mapping.items()},
}
_TAGS = {(kind, key): tag for (kind, tag), key in _KEYS.items()}


def tracks_of(of_columns: Mapping[str, object], records: Sequence[SeqRecord], width: int) -> Iterator[Markup]:
    """Without the posterior probabilities, which the confidences replace."""
    for row, annotations in [(None, of_columns), *enumerate(record.letter_annotations for record in records)]:
        kind = "GC" if row is None else "GR"
        for key, text in annotations.items():
            if isinstance(text, str) and len(text) == width and key != _KEYS["GR", "PP"]:
                yield Markup(kind, row, _TAGS.get((kind, key), key.removeprefix(f"{kind}:")), text)


def annotate(alignment: MultipleSeqAlignment, tracks: Iterable[Markup]) -> None:
    for kind, row, tag, text in tracks:
        annotations = alignment.column_annotations if row is None else alignment[row].letter_annotations
        annotations[_KEYS.get((kind, tag), f"{kind}:{tag}")] = text
