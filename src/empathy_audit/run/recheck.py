"""What came of asking a model again for some of the replies that a run reuses."""

from typing import Literal, NamedTuple


class Recheck(NamedTuple):
    time: str
    asked: int
    differing: int = 0
    unanswered: int = 0
    cause: str = ""
    """Why some went unanswered."""

    @property
    def state(self) -> Literal["same", "changed", "unconfirmed"]:
        return "changed" if self.differing else "unconfirmed" if self.unanswered else "same"

    def words(self, model: str) -> str:
        asked = f"{self.asked} conversations that {model} was asked again"
        if self.state == "same":
            return f"all {asked} came back the same."
        if self.state == "changed":
            return (
                f"{self.differing} of the {asked} came back different, so its stored replies may "
                "be another bot's. Ask for new ones with `empathy-audit run --fresh`, as is always "
                "needed for a bot that varies its replies."
            )
        return (
            f"Nothing shows that {model} still gives its stored replies: {self.cause} Run again "
            "when it can be asked, or ask for new replies with `empathy-audit run --fresh`."
        )
