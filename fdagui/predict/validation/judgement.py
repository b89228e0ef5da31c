"""What a validation shows, given how the experiment was run."""

from dataclasses import dataclass, field

import numpy as np

from fdagui.data import Caution, Question
from fdagui.plugin.result import Evidence
from fdagui.predict.design import wording
from fdagui.predict.validation.metrics import HeldOut


@dataclass
class Judgement:
    basis: HeldOut
    """The predictions that the headline and the verdict rest on."""
    evidence: Evidence = "unclear"
    reasons: list[str] = field(default_factory=list)
    """Sentences that end the verdict."""
    cautions: list[Caution] = field(default_factory=list)
    question: Question | None = None

    @property
    def samples(self) -> int:
        return len(np.unique(self.basis.groups))

    @property
    def qualifier(self) -> str:
        """What goes before a score that must not be read alone."""
        if any(each["code"] == "too_few_samples" for each in self.cautions):
            return "Too few samples: "
        return "In doubt: " * (self.evidence == "doubtful")

    def caution(self, code: str, text: str) -> None:
        self.cautions.append(Caution(code=code, text=text))

    def doubt(self, code: str, reason: str, question: Question, settled: bool = False) -> None:
        """The result stands only on one answer. If `settled`, the user has given the other."""
        self.reasons.append(reason)
        if settled:
            self.evidence, self.question = "unclear", None
            self.caution(code, reason)
            return
        if self.evidence == "clear":
            self.evidence, self.question = "doubtful", question
        self.caution(code, reason if self.question is not question else wording.asking(question))
