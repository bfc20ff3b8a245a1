"""What Claude is told about who saves."""

from memory_core.llm.prompts import Prompt

SECTION = Prompt.load(__file__, "section").text.strip()
RELEASE = Prompt.load(__file__, "release").text.strip()
REFUSAL = Prompt.load(__file__, "refusal").text.strip()
