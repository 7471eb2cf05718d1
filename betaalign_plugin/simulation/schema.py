"""The keys of a scenario file, with their limits and defaults."""

import math
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, PlainValidator, model_validator

from betaalign_plugin.simulation.priors import Prior, Range, between, fixed
from betaalign_plugin.simulation.trees import LONGEST_BRANCH, MOST_ROWS, Topology, Tree, parse_newick

LONGEST_ROW = 1_000_000
NUCLEOTIDE_MODELS = {  # each with the keys that it reads
    "JC": set(),
    "HKY": {"frequencies", "concentration", "kappa"},
    "GTR": {"frequencies", "concentration", "kappa", "exchangeabilities", "spread"},
}
PROTEIN_MODELS = (
    *("LG", "WAG", "JTT", "DAYHOFF", "MTREV24", "CPREV45", "HIVB", "HIVW"),
    *("EX_BURIED", "EX_EXPOSED", "EHO_EXTENDED", "EHO_HELIX", "EHO_OTHER"),
    *(f"EX_EHO_{burial}_{structure}" for burial in ("BUR", "EXP") for structure in ("EXT", "HEL", "OTH")),
)
FREE_PROTEIN_MODEL = "GTR20"
_MODEL_KEYS = {**NUCLEOTIDE_MODELS, FREE_PROTEIN_MODEL: NUCLEOTIDE_MODELS["GTR"] - {"kappa"}}
_RANDOM_TREE_KEYS = {"rows", "topology", "branch_length", "branch_scale", "inner_branch_scale"}


def _listed(value: Any) -> Any:
    return value if isinstance(value, list) else [value]


def _tree(value: Any) -> Tree:
    if not isinstance(value, str):
        raise ValueError("expected a Newick tree in quotes")
    return parse_newick(value)


def _not_all_zero(weights: list[float]) -> list[float]:
    if not any(weights):
        raise ValueError("needs a weight above 0")
    return weights


Weight = Annotated[float, Field(gt=0, le=1e6)]
Chance = Annotated[Prior, between(0, 1)]
IndelRate = Annotated[Prior, between(0, 1)]
ZipfExponent = Annotated[Prior, between(1, 10)]
Frequencies = list[Annotated[float, Field(ge=0.001, le=1)]]
Exchangeabilities = list[Annotated[float, Field(ge=1e-5, le=1000)]]
LengthWeights = Annotated[
    list[Annotated[float, Field(ge=0, le=1e6)]], Field(max_length=1000), AfterValidator(_not_all_zero)
]


class Table(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, strict=True)

    def written(self) -> dict[str, Any]:
        """The keys that the file sets in this table."""
        return {key: getattr(self, key) for key in self.model_fields_set}


class Substitution(Table):
    model: str
    weight: Weight = 1
    frequencies: Frequencies = []
    concentration: Annotated[Prior, between(1, 10_000, or_inf=True)] = fixed(math.inf)
    kappa: Annotated[Prior, between(0.01, 100)] = fixed(1)
    exchangeabilities: Exchangeabilities = []
    spread: Annotated[Prior, between(0, 3)] = fixed(0)

    @model_validator(mode="before")
    @classmethod
    def _from_name(cls, value: Any) -> Any:
        return {"model": value} if isinstance(value, str) else value

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.model not in (models := [*NUCLEOTIDE_MODELS, *PROTEIN_MODELS, FREE_PROTEIN_MODEL]):
            raise ValueError(f"unknown model {self.model!r}; choose from {', '.join(models)}")
        if unread := self.model_fields_set - {"model", "weight", *_MODEL_KEYS.get(self.model, ())}:
            raise ValueError(f"{self.model} takes no {min(unread)}")
        for key, count in ("frequencies", self.states), ("exchangeabilities", math.comb(self.states, 2)):
            if key in self.model_fields_set and len(getattr(self, key)) != count:
                raise ValueError(f"{self.model} takes {count} {key}")
        if self.frequencies and abs(sum(self.frequencies) - 1) > 0.01:
            raise ValueError("frequencies must add up to 1")
        return self

    @property
    def states(self) -> int:
        return 4 if self.model in NUCLEOTIDE_MODELS else 20


class Process(Table):
    """How sites evolve. A family sets these keys, and a region may set them again."""

    substitution: Annotated[list[Substitution], Field(min_length=1), BeforeValidator(_listed)] = []
    gamma_alpha: Annotated[Prior, between(0.1, 100, or_inf=True)] = fixed(math.inf)
    invariant_share: Annotated[Prior, between(0, 0.9)] = fixed(0)
    speed: Annotated[Prior, between(0.01, 10)] = fixed(1)
    insertion_rate: IndelRate = Prior([Range(0, 0.05)])
    deletion_rate: IndelRate = Prior([Range(0, 0.05)])
    insertion_zipf: ZipfExponent = Prior([Range(1.01, 2)])
    deletion_zipf: ZipfExponent = Prior([Range(1.01, 2)])
    longest_indel: Annotated[Prior, between(1, 1000, whole=True)] = fixed(50)
    insertion_lengths: LengthWeights = []
    deletion_lengths: LengthWeights = []


class Region(Process):
    share: Annotated[Prior, between(0.001, 1000)] = fixed(1)
    independent: bool = False
    repeat_unit: Annotated[Prior | None, between(1, 1000, whole=True)] = None
    distinct_letters: Annotated[Prior | None, between(1, 20, whole=True)] = None


class Family(Process):
    """One kind of family."""

    weight: Weight = 1
    tree: Annotated[Tree | None, PlainValidator(_tree)] = None
    rows: Annotated[Prior, between(2, MOST_ROWS, whole=True)] = fixed(10)
    topology: Annotated[list[Topology], Field(min_length=1), BeforeValidator(_listed)] = ["ete"]
    branch_length: Annotated[Prior, between(0, LONGEST_BRANCH)] = Prior([Range(0.05, 0.1)])
    branch_scale: Annotated[Prior, between(0, 10)] = fixed(1)
    inner_branch_scale: Annotated[Prior | None, between(0, 10)] = None
    root_length: Annotated[Prior, between(1, LONGEST_ROW, whole=True)] = fixed(100)
    min_length: Annotated[int, Field(ge=1, le=LONGEST_ROW)] = 1
    max_length: Annotated[int, Field(ge=1, le=LONGEST_ROW)] = LONGEST_ROW
    region: Annotated[list[Region], Field(min_length=1, max_length=100)] = [Region()]
    region_count: Annotated[Prior | None, between(1, 100, whole=True)] = None
    fragments: Chance = fixed(0)
    ragged_ends: Chance = fixed(0)
    extensions: Chance = fixed(0)
    unknown_runs: Chance = fixed(0)

    @model_validator(mode="after")
    def _one_source_of_trees(self) -> Self:
        if self.tree and (clash := self.model_fields_set & _RANDOM_TREE_KEYS):
            raise ValueError(f"{min(clash)} describes random trees, so it cannot stand beside tree")
        return self


class Stage(Table):
    """A step of the training curriculum."""

    share: Annotated[float, Field(gt=0, le=1)]
    max_rows: Annotated[int, Field(ge=2, le=MOST_ROWS)] | None = None


class ScenarioFile(Family):
    """Keys of a family that stand at the top are the defaults of every [[family]]."""

    format: Literal[1]
    alphabet: Literal["nucleotide", "protein"]
    family: Annotated[list[Family], Field(min_length=1, max_length=1000)] = [Family()]
    stage: Annotated[list[Stage], Field(min_length=1, max_length=100)] = [Stage(share=1)]

    @model_validator(mode="after")
    def _check(self) -> Self:
        if not math.isclose(sum(stage.share for stage in self.stage), 1, abs_tol=1e-6):
            raise ValueError("the shares of the stages must add up to 1")
        if self.tree and any(family.model_fields_set & _RANDOM_TREE_KEYS for family in self.family):
            raise ValueError("a family describes random trees, but the tree at the top would replace them")
        for family in self.families():
            if family.min_length > family.max_length:
                raise ValueError("min_length is above max_length")
            for choice in [choice for process in (family, *family.region) for choice in process.substitution]:
                if (choice.model in NUCLEOTIDE_MODELS) != (self.alphabet == "nucleotide"):
                    raise ValueError(f"{choice.model} is not a {self.alphabet} model")
        return self

    def families(self) -> list[Family]:
        defaults = {"substitution": [Substitution(model="JC" if self.alphabet == "nucleotide" else "LG")]}
        defaults |= {key: value for key, value in self.written().items() if key in Family.model_fields}
        return [family.model_copy(update=defaults | family.written()) for family in self.family]
