"""The status of a group check: who has rolled, who has yet to, who cannot, and the group's result."""

from contextlib import suppress
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import NamedTuple

from bot.services import character_lookup
from bot.services.checks import save_damage, sheet_checks
from bot.services.context import Context
from bot.services.parties import membership
from bot.storage.queries import calls, rolls
from bot.storage.queries.calls import DELETED_MEMBER_ID, Call, GroupVerdict
from bot.storage.queries.characters import Character, CharacterSummary
from engine.errors import Refusal
from engine.gameplay.characters.stats import build_missing_skill_error, find_stat
from engine.roll_log.records import LoggedRoll
from engine.rules.checks import Check, CheckResult
from engine.rules.group_checks import GroupRequirement, GroupTally, calculate_group_chance, calculate_required_successes
from engine.rules.request_options import Visibility
from engine.rules.request_resolution import make_check
from engine.rules.stat_names import build_sheetless_stat, find_save_key, format_save_title
from engine.rules.stats import DEFAULT_RATING_SOURCE, Stat

MAX_CALL_PARTICIPANTS = 200


class CallParticipant(NamedTuple):
    """A character in a call, with their check and, once they have rolled, its result."""

    character_id: int | None
    owner: int | None
    name: str
    check: Check
    result: CheckResult | None = None
    serial: int | None = None
    is_revealed: bool = False


@dataclass
class CallStatus:
    """The participants of a call, grouped by whether they have rolled and whether they can."""

    rolled: list[CallParticipant]
    absent_count: int
    waiting: list[CallParticipant] = field(default_factory=list)
    # Members who were called on, and have no character yet.
    sheetless_user_ids: list[int] = field(default_factory=list)
    down_names: list[str] = field(default_factory=list)
    unable_names: list[str] = field(default_factory=list)

    @property
    def unrolled_count(self) -> int:
        """The number of participants who have not rolled, excluding those at 0 HP."""
        return len(self.waiting) + len(self.sheetless_user_ids) + len(self.unable_names)

    @property
    def tally(self) -> GroupTally:
        """The numbers of successes, failures, pending rolls and absent participants."""
        success_count = sum(participant.result.is_success for participant in self.rolled if participant.result)
        pending_count = len(self.waiting) + len(self.sheetless_user_ids)
        return GroupTally(
            success_count, len(self.rolled) - success_count, pending_count, self.absent_count + len(self.unable_names)
        )

    def calculate_chance(self, required_successes: int) -> Fraction | None:
        """Return the chance of at least `required_successes`, or None unless every participant has a check."""
        chances = [participant.check.chance for participant in (*self.rolled, *self.waiting)]
        return (
            calculate_group_chance(chances, required_successes)
            if len(chances) == self.tally.participant_count
            else None
        )


class CallResults(NamedTuple):
    """The part of a call's card that depends on the dice or the difficulty."""

    typical_check: Check | None
    given_stat: Stat | None  # The score or rating that the call specifies.
    rolled: list[CallParticipant]
    verdict: GroupVerdict | None
    tally: GroupTally
    chance: Fraction | None  # The chance of success, while the verdict is undecided.
    damage: save_damage.CallDamage | None = None


class CallCard(NamedTuple):
    """The data that the card of a group check displays."""

    call_id: int
    stat: str
    label: str
    needs: GroupRequirement
    visibility: Visibility
    is_closed: bool
    is_gathering: bool
    rolled_names: list[str]
    waiting_names: list[str]
    sheetless_count: int
    down_names: list[str]
    unable_names: list[str]
    absent_count: int
    names_with_own_stat: list[str] | None  # None unless the call specifies a score or rating.
    results: CallResults | None
    deadline: int | None


def is_admitted_to_call(call: Call, character: CharacterSummary) -> bool:
    """Return whether `call` accepts `character`: false only if it is newer than the call's `newest_character`."""
    return call.newest_character is None or character.id <= call.newest_character


def list_called_characters(ctx: Context, call: Call) -> list[CharacterSummary]:
    """Return the characters that `call` asks to roll: the party, or those that it names or whose owners it mentions.

    A mentioned member with no character in the party is represented by the character that they play.
    """
    summaries = [character for character in membership.list_party_members(ctx) if call.is_addressed_to(character)]
    if outsider_ids := sorted(set(call.named) - {character.id for character in summaries}):
        summaries += [
            character
            for character in character_lookup.load_characters_by_ids(ctx, outsider_ids)
            if membership.can_join_party(character)
        ]
    owner_ids = {character.owner for character in summaries}
    for user_id in call.who:
        if user_id not in owner_ids:
            summaries += [
                character
                for character in character_lookup.list_public_characters(ctx, user_id)[:1]
                if not character.left_party
            ]
    return [character for character in summaries if is_admitted_to_call(call, character)]


def build_call_check(character: Character, call: Call) -> Check:
    """Return the check that `character` rolls in `call`. Raise `Refusal` if they are at 0 HP or lack the stat."""
    if character.sheet.hp == 0:
        raise Refusal(t"{character.name} is at 0 HP and is skipped. `/hp` changes that.")
    stat_name = call.request.stat
    if call.explicit_stat:
        # The call's score or rating applies only to characters whose sheet has none.
        with suppress(Refusal):
            sheet_stat = find_stat(character.sheet, stat_name, call.house.pack)
            if sheet_stat and sheet_stat.source != DEFAULT_RATING_SOURCE:
                return sheet_checks.build_sheet_check(
                    character, replace(call.request, score=None, rated=None), call.house
                )
    elif not find_stat(character.sheet, stat_name, call.house.pack):
        raise build_missing_skill_error(character.sheet, stat_name)
    return sheet_checks.build_sheet_check(character, call.request, call.house)


def get_rolled_character_ids(ctx: Context, call: Call) -> set[int | None]:
    """Return the ids of the characters who have rolled in `call`, without replaying any roll."""
    return {roll.character for roll in rolls.list_action_rolls(ctx.db, ctx.server, call.id)}


def list_rolled_participants(ctx: Context, call: Call) -> list[CallParticipant]:
    """Return the participants who have rolled in `call`, with their results replayed from the log."""
    return [replay_participant(roll) for roll in rolls.list_action_rolls(ctx.db, ctx.server, call.id)]


def replay_participant(roll: LoggedRoll) -> CallParticipant:
    """Return the participant who made `roll`, a logged check, with its result."""
    result = roll.replay_roll()
    assert isinstance(result, CheckResult)
    return CallParticipant(roll.character, roll.player, roll.name, result.check, result, roll.serial, roll.is_revealed)


def get_call_status(ctx: Context, call: Call) -> CallStatus:
    """Return the status of `call`. That of a closed call lists only the participants who rolled."""
    status = CallStatus(list_rolled_participants(ctx, call), call.absent)
    if call.closed:
        return status
    summaries = list_called_characters(ctx, call)
    rolled_ids = {participant.character_id for participant in status.rolled}
    status.sheetless_user_ids = _list_sheetless_user_ids(ctx, call, summaries)
    pending_summaries = [summary for summary in summaries if summary.id not in rolled_ids]
    for character in character_lookup.load_characters(ctx, pending_summaries[:MAX_CALL_PARTICIPANTS]):
        try:
            status.waiting.append(
                CallParticipant(character.id, character.owner, character.name, build_call_check(character, call))
            )
        except Refusal:
            (status.down_names if character.sheet.hp == 0 else status.unable_names).append(character.name)
    return status


def _list_sheetless_user_ids(ctx: Context, call: Call, called_characters: list[CharacterSummary]) -> list[int]:
    """Return the ids of the members whom `call` mentions and who have no living, non-hidden character."""
    unrepresented_ids = set(call.who) - {character.owner for character in called_characters} - {DELETED_MEMBER_ID}
    return [
        user_id for user_id in sorted(unrepresented_ids) if not character_lookup.list_public_characters(ctx, user_id)
    ]


def has_pending_participant(ctx: Context, call: Call) -> bool:
    """Return whether anyone can still roll in `call`.

    This runs on every click, so it replays no roll and stops at the first character who can roll.
    """
    summaries, rolled_ids = list_called_characters(ctx, call), get_rolled_character_ids(ctx, call)
    pending_summaries = [summary for summary in summaries if summary.id not in rolled_ids]
    for character in character_lookup.load_characters(ctx, pending_summaries[:MAX_CALL_PARTICIPANTS]):
        with suppress(Refusal):
            build_call_check(character, call)
            return True
    return bool(_list_sheetless_user_ids(ctx, call, summaries))


def record_call_verdict(ctx: Context, call: Call) -> None:
    """Store the group's verdict for `call`, if it is decided and not yet stored.

    Cards display only the stored verdict, so it never changes.
    """
    needs = call.request.needs or "each"
    if call.verdict or needs == "each" or (call.gathering and not call.closed):
        return
    status = get_call_status(ctx, call)
    tally = status.tally
    is_success = tally.determine_outcome(needs)
    required_successes = calculate_required_successes(needs, tally.participant_count)
    if is_success is not None and required_successes:
        counted_ids = tuple(
            participant.character_id for participant in (*status.rolled, *status.waiting) if participant.character_id
        )
        calls.save_verdict(
            ctx.db,
            call,
            GroupVerdict(
                is_success,
                required_successes,
                tally.participant_count,
                status.calculate_chance(required_successes),
                counted_ids,
            ),
        )


def build_call_card(ctx: Context, call: Call, *, with_results: bool) -> CallCard:
    """Return the data for the card of `call`, with its results only if `with_results` is true."""
    status, request = get_call_status(ctx, call), call.request
    names_with_own_stat = [
        participant.name for participant in (*status.rolled, *status.waiting) if not participant.check.typed
    ]
    return CallCard(
        call_id=call.id,
        stat=format_call_stat(call),
        label=request.label,
        needs=request.needs or "each",
        visibility=call.show,
        is_closed=call.closed,
        is_gathering=call.gathering,
        rolled_names=[participant.name for participant in status.rolled],
        waiting_names=[participant.name for participant in status.waiting],
        sheetless_count=len(status.sheetless_user_ids),
        down_names=status.down_names,
        unable_names=status.unable_names,
        absent_count=status.absent_count,
        names_with_own_stat=names_with_own_stat if call.explicit_stat else None,
        results=_build_call_results(ctx, call, status) if with_results else None,
        deadline=call.deadline,
    )


def format_call_stat(call: Call) -> str:
    """Return the display name of the stat or save that `call` asks for."""
    stat_name = call.request.stat
    return format_save_title(stat_name) if find_save_key(stat_name, call.house.pack) else stat_name


def _build_call_results(ctx: Context, call: Call, status: CallStatus) -> CallResults:
    """Return the rolls, tally, verdict and damage of `call`, with the group's chance while it has no verdict."""
    required_successes = calculate_required_successes(call.request.needs or "each", status.tally.participant_count)
    chance = status.calculate_chance(required_successes) if required_successes and not call.verdict else None
    typical_check, damage = _build_typical_check(call, status), save_damage.find_call_damage(ctx, call)
    return CallResults(typical_check, call.explicit_stat, status.rolled, call.verdict, status.tally, chance, damage)


def _build_typical_check(call: Call, status: CallStatus) -> Check | None:
    """Return the first participant's check without their own bonuses, or else a sheetless one for `call`, or None."""
    for participant in (*status.rolled, *status.waiting):
        request = call.request  # It excludes that participant's own bonuses.
        return replace(participant.check, bonus=request.bonus or 0, edge=request.edge or 0, tool=request.tool)
    try:
        return make_check(
            call.explicit_stat or build_sheetless_stat(call.request.stat, 10, call.house.pack), call.request, call.house
        )
    except Refusal:
        return None
