"""Helpers that start and advance a fight, and return its newest card."""

from types import SimpleNamespace

from tests.commands.conftest import InteractionResult

PARTY_FIRST, FOES_FIRST, TIE = [6, 1], [1, 6], [3, 3]
GOBLINS = "Goblin (6): AC 6, HD 1-1, hp 5, Att weapon (1d6), ML 12"
SCORES = "STR 10 INT 10 WIS 10 DEX 10 CON 10 CHA 10"


def get_card(result):
    """Return a result that holds only the last public message of `result`."""
    message = next(candidate for candidate in reversed(result.messages) if not candidate.ephemeral)
    return InteractionResult(result.env, SimpleNamespace(acknowledged=True, response=message, followups=[]))


async def start_fight(gm, foes, hp=(), initiative=PARTY_FIRST):
    """Start a fight against `foes` and return its card. `hp` and `initiative` are the scripted faces of those rolls."""
    return get_card(await gm("fight", foes, faces=[*hp, *initiative]))


async def start_next_round(gm, card, initiative=PARTY_FIRST):
    """Click Next round on `card`, with `initiative` as the scripted faces, and return the new card."""
    return get_card(await gm.click_button(card, "Next round", faces=initiative))
