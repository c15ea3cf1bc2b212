"""Roll treasure for a GM, and share it among the party."""

from collections import Counter
from dataclasses import replace
from typing import NamedTuple

from bot.services import rolls, tables, visibility
from bot.services.actors import Actor
from bot.services.characters import sheets, undo
from bot.services.combat import loading
from bot.services.context import Context
from bot.services.parties import membership
from bot.services.rolls import SheetRoller
from bot.storage.queries import experience as experience_queries
from bot.storage.queries import fights
from bot.storage.queries import treasure as treasure_queries
from engine.errors import Refusal
from engine.gameplay.characters import purse
from engine.gameplay.characters.purse import Coins
from engine.gameplay.combat import rounds
from engine.gameplay.treasure.hoard import Hoard, MagicItem, divide_hoard_coins
from engine.gameplay.treasure.requests import TreasureRequest, format_treasure_request, validate_treasure_limits
from engine.gameplay.treasure.rolling import roll_treasure
from engine.packs.schema.name_index import list_singular_forms, make_lookup_key
from engine.parsing.commands.command_text import split_command_text
from engine.parsing.commands.treasure import build_monster_treasure_request, parse_gm_treasure_request
from engine.parsing.suggestions import parse_with_suggestions
from engine.tables.rolling import TableRoll

MAX_IDENTIFIED_ITEMS = 30  # Further magic items are listed only by kind.


class TreasureResult(NamedTuple):
    """A rolled hoard, as the GM sees it."""

    treasure_id: int
    request_text: str
    label: str
    hoard: Hoard
    worth: int
    coin: str
    lair_treasure_text: str = ""  # The lair treasure of foes who were met outside their lair.


class TreasureDistribution(NamedTuple):
    """The result of sharing a hoard among the party, as everyone sees it."""

    treasure_id: int
    action_id: int
    hoard: Hoard
    xp: int
    coin: str
    shares: list[tuple[str, Coins]]  # Each with its character's name.
    remainder: Coins
    example_valuable: str | None  # as a sheet would list it


def roll_requested_treasure(ctx: Context, input_text: str) -> TreasureResult:
    """Parse `input_text` as treasure, roll it in secret, and store it."""

    def parse_request(candidate_text: str) -> tuple[TreasureRequest, str]:
        request_text, label, roll_visibility = split_command_text(candidate_text)
        if roll_visibility and visibility.is_public(roll_visibility):
            raise Refusal(
                t"Treasure is rolled for the GM alone, so it cannot be `{roll_visibility}`. "
                t"Share out then tells the table."
            )
        return parse_gm_treasure_request(request_text, ctx.pack), label

    request, label = parse_with_suggestions(parse_request, input_text)
    return _build_treasure_result(
        ctx,
        ctx.caller.interaction,
        _roll_and_store_hoard(ctx, ctx.caller.interaction, request),
        format_treasure_request(request),
        label,
    )


def roll_fight_treasure(ctx: Context, card_id: int) -> TreasureResult:
    """Return the treasure of the ended fight with the card `card_id`, rolled again only if the defeated foes change.

    It is what the foes who did not escape carried, with their hoard if the fight was in their lair.
    """
    record = fights.find_fight_by_card(ctx.db, ctx.location, card_id) or fights.find_ended_fight(
        ctx.db, ctx.location, card_id
    )
    if not record:
        raise Refusal(
            t"I keep only the last {fights.MAX_RETAINED_FIGHTS} fights here. Roll this one's with `/treasure`."
        )
    fight, fight_id = loading.load_fight_from_record(ctx, record).fight, record.id
    if not fight.ended:
        raise Refusal(t"That fight is not over.")
    defeated_foes = rounds.list_defeated_foes(fight)
    captured_counts = Counter(foe.kind for foe in defeated_foes if foe.hp == 0 or foe.is_in_reach)
    present_treasure, lair_treasure = TreasureRequest(Counter(), Counter()), TreasureRequest(Counter(), Counter())
    for group_index in sorted({foe.kind for foe in defeated_foes}):
        group = fight.kinds[group_index]
        if captured_counts[group_index]:
            present_treasure.merge_request(
                build_monster_treasure_request(group.monster, captured_counts[group_index], ctx.pack, is_lair=False)
            )
        (present_treasure if group.lair else lair_treasure).merge_request(
            build_monster_treasure_request(group.monster, 1, ctx.pack, is_lair=True)
        )
    hoard = _load_or_roll_fight_hoard(ctx, fight_id, present_treasure)
    result = _build_treasure_result(ctx, fight_id, hoard, format_treasure_request(present_treasure))
    return result._replace(lair_treasure_text=format_treasure_request(lair_treasure))


def _load_or_roll_fight_hoard(ctx: Context, fight_id: int, request: TreasureRequest) -> Hoard:
    """Return the fight's stored hoard, rolling it only if there is none or `request` has changed.

    A fight has one treasure, however often its end is undone. Raise `Refusal` if `request` has changed and the hoard is
    already shared out.
    """
    if not treasure_queries.has_treasure(ctx.db, fight_id):
        return _roll_and_store_hoard(ctx, fight_id, request)
    hoard, share_action_id = treasure_queries.load_treasure(ctx.db, ctx.server, fight_id)
    if hoard.rolled_for == format_treasure_request(request):
        return hoard
    if share_action_id:
        raise Refusal(
            t"This fight's treasure was shared out before it went on. "
            t"Undo that share-out and tap again, or roll the rest with `/treasure`."
        )
    return _roll_and_store_hoard(ctx, fight_id, request, hoard.rerolls + 1)


def _build_treasure_result(
    ctx: Context, treasure_id: int, hoard: Hoard, request_text: str = "", label: str = ""
) -> TreasureResult:
    """Return the GM's view of `hoard`, with its total value in the pack's main coin."""
    return TreasureResult(treasure_id, request_text, label, hoard, hoard.calculate_value(ctx.pack), ctx.pack.money.main)


def _roll_and_store_hoard(ctx: Context, treasure_id: int, request: TreasureRequest, reroll_count: int = 0) -> Hoard:
    """Roll `request` in secret, identify its magic items on the server's tables, and store and return the hoard."""
    dice = SheetRoller(ctx, Actor.from_caller(ctx), visibility.GM_ROLL_VISIBILITY)
    hoard = roll_treasure(validate_treasure_limits(request, ctx.pack), ctx.pack, dice)
    table_rolls = {kind: _find_magic_item_table(ctx, kind) for kind in {item.kind for item in hoard.magic}}
    identified_items = [
        _identify_magic_item(ctx, item, table_rolls[item.kind]) for item in hoard.magic[:MAX_IDENTIFIED_ITEMS]
    ]
    hoard = replace(
        hoard,
        magic=(*identified_items, *hoard.magic[MAX_IDENTIFIED_ITEMS:]),
        rolled_for=format_treasure_request(request),
        rerolls=reroll_count,
    )
    treasure_queries.upsert_treasure(ctx.db, ctx.server, treasure_id, hoard)
    return hoard


def _find_magic_item_table(ctx: Context, kind: str) -> TableRoll | None:
    """Return a roll on the server's table named after the magic item `kind` or an alias of it, or None."""
    table_names_by_key = {
        form: name
        for name in tables.list_server_table_names(ctx)
        for form in list_singular_forms(make_lookup_key(name))
    }
    for name in map(make_lookup_key, (kind, *ctx.pack.treasure.magic[kind].aliases)):
        if name in table_names_by_key:
            return tables.build_table_roll(ctx, tables.get_table(ctx, table_names_by_key[name]))
    return None


def _identify_magic_item(ctx: Context, item: MagicItem, table_roll: TableRoll | None) -> MagicItem:
    """Return `item` with its text from a secret, logged `table_roll`, or unchanged if that is None."""
    if not table_roll:
        return item
    return replace(
        item,
        text=rolls.roll_and_log(ctx, table_roll, Actor.from_caller(ctx), visibility.GM_ROLL_VISIBILITY).result.text,
    )


def share_treasure(ctx: Context, treasure_id: int, reroll_count: int) -> TreasureDistribution:
    """Divide the hoard's coins among the party, and bank its XP.

    Raise `Refusal` if it is already shared, or has been rolled again since the button that carries `reroll_count`.
    """
    hoard, share_action_id = treasure_queries.load_treasure(ctx.db, ctx.server, treasure_id)
    if hoard.rerolls != reroll_count:
        raise Refusal(t"The fight went on, and its treasure was rolled again. Tap Treasure at its end.")
    if share_action_id:
        raise Refusal(t"That has been shared out already.")
    members, pack, action_id = membership.load_party_for_gm(ctx, "share out treasure"), ctx.pack, ctx.caller.interaction
    shares, remainder = divide_hoard_coins(hoard.coins, [member.sheet for member in members], pack)
    member_shares = list(zip(members, shares, strict=True))
    updated_sheets = [
        (member, member.sheet.replace_fields(coins=purse.add_coins(member.sheet.coins, share)))
        for member, share in member_shares
    ]
    sheets.save_sheets(ctx, updated_sheets, action_id)
    xp = hoard.calculate_value(pack)
    experience_queries.insert_banked_xp(ctx.db, ctx.location, action_id, xp)
    treasure_queries.set_shared_by(ctx.db, treasure_id, action_id)
    named_shares = [(member.name, share) for member, share in member_shares]
    coin = pack.money.main
    example_valuable = next(
        (f"{valuable.get_singular_name(pack)} worth {valuable.worth[0]} {coin}" for valuable in hoard.valuables), None
    )
    return TreasureDistribution(
        treasure_id, action_id, visibility.redact_hoard(hoard), xp, coin, named_shares, remainder, example_valuable
    )


def undo_share(ctx: Context, treasure_id: int, action_id: int) -> TreasureResult:
    """Revert the sharing of a hoard by `action_id`.

    Raise `Refusal` if it is already undone, or its XP has been awarded.
    """
    hoard, share_action_id = treasure_queries.load_treasure(ctx.db, ctx.server, treasure_id)
    if share_action_id != action_id:
        raise Refusal(t"That has been undone already.")
    if not experience_queries.delete_banked_xp(ctx.db, action_id):
        raise Refusal(t"Its XP has been awarded. Undo that award first.")
    undo.revert_action_changes(ctx, action_id)
    treasure_queries.set_shared_by(ctx.db, treasure_id, None)
    return _build_treasure_result(ctx, treasure_id, hoard)
