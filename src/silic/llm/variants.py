"""The paper's ablations and direct baselines, each as settings."""

from itertools import product
from typing import NamedTuple

from silic.settings import Settings


class Variant(NamedTuple):
    name: str
    settings: Settings
    asks_attributes: bool


def variants(settings: Settings) -> list[Variant]:
    """The four rows of table 3, the three of table 4, and the two baselines."""
    names = ("no_guidance", "llm_updates", "llm_init", "llm_init_and_updates")
    found = []
    for name, (init, updates) in zip(names, product((False, True), repeat=2), strict=True):
        changes = {"reward_model": "paper", "llm_init": init, "llm_updates": updates}
        found.append(Variant(name, settings.model_copy(update=changes), False))
    for reasoning in ("ccr", "cot", "plain", "features", "diary"):
        changes = {"llm_reasoning": reasoning}
        if reasoning in ("features", "diary"):
            changes |= {"llm_init": False, "llm_updates": False}
        found.append(Variant(f"llm_{reasoning}", settings.model_copy(update=changes), True))
    return found
