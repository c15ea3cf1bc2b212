"""Start a fight, add foes to it, and end it."""

from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import NamedTuple

from bot.services import character_lookup, visibility
from bot.services.clock import delve_clock
from bot.services.combat import cards, loading, steps
from bot.services.combat.cards import FightRoster
from bot.services.combat.dice import LoggedDice
from bot.services.combat.loading import LoadedFight
from bot.services.context import Context
from bot.services.parties import membership
from bot.services.parties.size_limit import MAX_PARTY_SIZE
from bot.storage.queries import experience, fights
from bot.storage.queries.characters import CharacterSummary
from bot.storage.queries.fights import FightRecord
from engine.errors import Refusal
from engine.gameplay.combat import rounds
from engine.gameplay.combat.dice import FightDice
from engine.gameplay.combat.events import FightEvent
from engine.gameplay.combat.rounds import RolledFoeGroup
from engine.gameplay.combat.state import Fight, FightState, Side
from engine.importers.npcs import build_monster
from engine.models.foes import FoesRequest, MonsterLookup
from engine.packs.monster_lookup import search_monster_names
from engine.packs.schema.monsters import Monster
from engine.parsing.stat_blocks.foes import parse_foes
from engine.parsing.suggestions import parse_with_suggestions
from engine.text.normalization import normalize_name

_MAX_SUGGESTION_INPUT_LENGTH = 200  # Each suggestion is parsed, and pasted stat lines are slow to parse.


class FightStart(NamedTuple):
    """The result of starting a fight, or of adding foes to one."""

    roster: FightRoster
    is_addition: bool


class FightCardRepost(NamedTuple):
    """A request to post a fight's current card again."""

    card_id: int


def resolve_foes(ctx: Context, input_text: str, extract_foes_text: Callable[[str], str | None] = str) -> FoesRequest:
    """Parse `input_text` as foes: monsters, stat lines or NPCs.

    `extract_foes_text` finds them in a text that holds more.
    """
    lookup = make_npc_lookup(ctx)

    def parse_and_resolve(candidate_text: str) -> FoesRequest:
        return parse_foes(extract_foes_text(candidate_text) or "", ctx.house_rules, ctx.pack, lookup)

    return (
        parse_with_suggestions(parse_and_resolve, input_text)
        if len(input_text) <= _MAX_SUGGESTION_INPUT_LENGTH
        else parse_and_resolve(input_text)
    )


def make_npc_lookup(ctx: Context) -> MonsterLookup:
    """Return a cached function that finds a readable NPC by name, as a monster."""
    npcs_by_key = {npc.key: npc for npc in reversed(_list_readable_npcs(ctx))}

    @cache
    def find_npc_monster(name: str) -> Monster | None:
        npc = npcs_by_key.get(normalize_name(name))
        return build_monster(character_lookup.load_characters(ctx, [npc])[0].sheet, ctx.house_rules) if npc else None

    return find_npc_monster


def _list_readable_npcs(ctx: Context) -> list[CharacterSummary]:
    """Return the NPCs that the caller may read, their own first."""
    return [
        character for character in character_lookup.list_readable_characters(ctx) if visibility.is_hidden(character)
    ]


def search_foe_names(ctx: Context, query: str) -> list[str]:
    """Return the names of the NPCs and the pack's monsters that match `query`."""
    return [npc.name for npc in _list_readable_npcs(ctx) if normalize_name(query) in npc.key] + search_monster_names(
        query, ctx.pack
    )


def run_fight_command(ctx: Context, foes: FoesRequest) -> FightStart | FightCardRepost:
    """Start a fight with `foes`, or add them to the active fight, or for `show` repost its card.

    Raise `Refusal` if there is neither a fight nor a foe, or an option does not apply to the state of the fight.
    """
    loaded = loading.find_active_fight(ctx)
    if foes.show and foes != FoesRequest(show=True):
        raise Refusal(t"`show` posts the card again. Give it alone.")
    if not loaded and not foes.groups:
        raise Refusal(t"There is no fight in this channel. Start one with its foes: `/fight 6 goblins; ogre`.")
    if loaded and foes.show:
        return FightCardRepost(loaded.card_id)
    bands = rounds.roll_foes(foes, LoggedDice(ctx))
    if not loaded:
        return start_fight(ctx, bands, surprised=rounds.get_surprised_side(foes), at_a_time=foes.at_a_time)
    if foes.surprised or foes.party_surprised:
        raise Refusal(t"This fight has begun, so it is too late for `surprised`. For someone off guard, use `/effect`.")
    if foes.lair and not bands:
        raise Refusal(t"This fight has begun, so `lair` goes only with foes that you add to it.")

    def add_reinforcements(fight: Fight, _dice: FightDice) -> list[FightEvent]:
        events = rounds.add_foes(fight, bands)
        if foes.at_a_time:
            fight.at_a_time = foes.at_a_time
            events.append(FightEvent("at a time", amount=foes.at_a_time))
        return events

    steps.apply_fight_action(ctx, loaded, add_reinforcements)
    return FightStart(cards.build_fight_roster(ctx, loaded), is_addition=True)


def start_fight(
    ctx: Context,
    bands: Sequence[RolledFoeGroup],
    *,
    surprised: Side | None = None,
    at_a_time: int | None = None,
    distance: int | None = None,
) -> FightStart:
    """Start a fight with `bands`. Its card is posted after the command has been answered.

    Raise `Refusal` if the channel already has a fight, or if the party is too large. Delete the steps of the channel's
    earlier fights, and the oldest of those fights.
    """
    if loading.find_active_card_id(ctx):
        raise Refusal(t"There is a fight in this channel already. End it first, or add to it with `/fight`.")
    if (party_size := len(membership.list_party_members(ctx))) > MAX_PARTY_SIZE:
        raise Refusal(
            t"A fight takes a party of at most {MAX_PARTY_SIZE}, and this one has {party_size}. Use `/party remove`."
        )
    fights.prune_fights(ctx.db, ctx.location)
    fight_id = ctx.caller.interaction
    loaded = loading.load_fight_from_record(
        ctx, FightRecord(fight_id, fight_id, FightState(at_a_time=at_a_time, distance=distance))
    )
    steps.apply_fight_action(ctx, loaded, partial(rounds.start_fight, groups=bands, surprised=surprised))
    return FightStart(cards.build_fight_roster(ctx, loaded), is_addition=False)


def end_fight(ctx: Context, loaded: LoadedFight) -> None:
    """End the fight, bank its XP and advance the delve. Every fight ends here, and `undo_fight_step` reverts it."""
    fight_before = loaded.fight
    steps.apply_fight_action(ctx, loaded, lambda fight, _: rounds.end_fight(fight))
    experience.insert_banked_xp(ctx.db, ctx.location, ctx.caller.interaction, rounds.calculate_fight_xp(loaded.fight))
    delve_clock.advance_delve_after_fight(ctx, loaded.fight_id, fight_before.party, loaded.fight.party)
