"""Evidence that a change carries: from the code or from errors. `code/proofs.py` and `traps.py` verify it."""

from typing import Self

from pydantic import model_validator

from memory_core.base.secrets import Masked
from memory_core.base.text import one_line
from memory_core.base.values import Value

UNVERIFIED = "its proof has not been verified"


class Proof(Value):
    """Text that a tracked file holds now, or a name or a path that the code no longer has."""

    path: str = ""
    text: Masked = ""
    gone: Masked = ""
    # Why it proves nothing. Only code clears this.
    fault: Masked = UNVERIFIED

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        if bool(self.gone) == bool(self.path and self.text):
            raise ValueError("give either path and text, or gone")
        return self

    def with_fault(self, fault: str | None) -> "Proof":
        return self.but(fault=fault or "")

    def __str__(self) -> str:
        if self.gone:
            return f"the code no longer has {one_line(self.gone, 120)}"
        return f"{self.path} has `{one_line(self.text, 120)}`"


class Printed(Value):
    """Text that failing calls printed in two conversations or more."""

    text: Masked
    conversations: int = 0
    # The line of the instructions that orders what fails, and its file.
    instruction: Masked = ""
    instruction_in: str = ""
    # Why it proves nothing. Only code clears this.
    fault: Masked = UNVERIFIED

    def __str__(self) -> str:
        seen = f"`{one_line(self.text, 120)}`, in {self.conversations} conversations"
        return (
            f"{seen}; {self.instruction_in} orders it: “{one_line(self.instruction, 200)}”"
            if self.instruction
            else seen
        )
