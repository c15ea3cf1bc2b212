"""Read the roll log: recent rolls, luck statistics, exports and seeds."""

from collections.abc import Iterable, Iterator
from functools import partial
from typing import NamedTuple

from sqlalchemy import Connection

from bot.services import drafts, visibility
from bot.services.context import Context
from bot.storage.queries import rolls, seeds, sheet_changes
from bot.storage.queries.privacy import ANONYMOUS_NAME
from bot.storage.queries.rolls import LogAudience
from bot.storage.queries.sheet_changes import SheetChange as SheetChange
from engine.errors import Refusal
from engine.roll_log.export import ExportPart, SeedRecord, build_export_part
from engine.roll_log.records import LoggedRoll
from engine.roll_log.roll_statistics import RolledFaces
from engine.roll_log.roll_types import ROLL_TYPES_BY_NAME

MAX_RECENT_ROLLS, MAX_RECENT_CHANGES = 12, 30
MAX_LUCK_ROLLS, MAX_LUCK_BYTES = 2000, 700_000
_NO_ROLLS_MESSAGE = t"There are no rolls to show in this channel yet."
_MAX_INLINE_REPLAY_COST, _BASE_REPLAY_COST = 2000, 20  # in dice and terms


def is_expensive_to_replay(logged_rolls: Iterable[LoggedRoll]) -> bool:
    """Return whether replaying `logged_rolls` would take more than a few milliseconds."""
    cost = 0
    for roll in logged_rolls:
        cost += _BASE_REPLAY_COST + ROLL_TYPES_BY_NAME[roll.kind].measure_complexity(roll.rollable)
        if cost > _MAX_INLINE_REPLAY_COST:
            return True
    return False


class RecentActivity(NamedTuple):
    """A channel's latest rolls and sheet changes."""

    rolls: list[LoggedRoll]
    changes: list[SheetChange]
    concealed_numbers: set[int]  # of the rolls that the viewer may see only in part


def load_recent_activity(ctx: Context) -> RecentActivity:
    """Return this channel's latest rolls and sheet changes that the caller may see.

    Raise `Refusal` if there is none.
    """
    latest_rolls = list(
        rolls.iter_latest_rolls(ctx.db, ctx.location, visibility.get_recent_rolls_audience(ctx), MAX_RECENT_ROLLS)
    )
    changes = (
        sheet_changes.list_latest_changes(ctx.db, ctx.location, MAX_RECENT_CHANGES)
        if visibility.can_see_sheet_history(ctx)
        else []
    )
    if not latest_rolls and not changes:
        raise Refusal(_NO_ROLLS_MESSAGE)
    return RecentActivity(latest_rolls, changes, visibility.find_concealed_numbers(ctx, latest_rolls))


def load_luck_sample(ctx: Context) -> list[LoggedRoll]:
    """Return this channel's latest rolls that were public when rolled, even for a GM: everyone sees the reply.

    Stop at `MAX_LUCK_ROLLS` rolls or about `MAX_LUCK_BYTES` of logged data.
    """
    sample, byte_count = [], 0
    for roll in rolls.iter_latest_rolls(ctx.db, ctx.location, visibility.PUBLIC_AUDIENCE, MAX_LUCK_ROLLS):
        if not roll.is_revealed:  # A GM chooses which rolls to reveal, so they would bias the sample.
            sample.append(roll)
        byte_count += len(roll.dice) + len(roll.inputs)
        if byte_count > MAX_LUCK_BYTES:
            break
    return sample


def iter_dice_by_player(logged_rolls: Iterable[LoggedRoll]) -> Iterator[tuple[int | str, str, list[RolledFaces]]]:
    """Yield a player key, a name and the dice rolled, for each side of each of `logged_rolls`."""
    for roll in logged_rolls:
        dice_groups = list(ROLL_TYPES_BY_NAME[roll.kind].list_rolled_faces(roll.replay_roll()))
        yield roll.rival or roll.rival_name, roll.rival_name, [group for group in dice_groups if group.by_rival]
        yield roll.player or ANONYMOUS_NAME, roll.name, [group for group in dice_groups if not group.by_rival]


class LogExport(NamedTuple):
    """The range of rolls that an export has yet to send. Drafts store these fields by name."""

    server: int
    channel: int | None  # None: the whole server's rolls, hidden ones too
    first: int
    last: int
    part: int = 1
    rolls_before: int = 0

    def write_next_part(self, db: Connection, max_bytes: int) -> ExportPart:
        """Return the next part of the export, limited to `max_bytes`."""
        audience = LogAudience(sees_all_rolls=self.channel is None)
        return build_export_part(
            rolls.iter_rolls_by_number(db, self.server, self.channel, audience, range(self.first, self.last + 1)),
            partial(seeds.load_seed, db, self.server),
            server_id=self.server,
            max_bytes=max_bytes,
            part_number=self.part,
            previous_roll_count=self.rolls_before,
        )


def start_log_export(ctx: Context, start_time: int | None, end_time: int | None, *, with_hidden: bool) -> LogExport:
    """Return an export of the rolls that the caller may export, from `start_time` up to `end_time`.

    A bound of None is no limit. Raise `Refusal` if there are no such rolls.
    """
    audience = visibility.get_export_audience(ctx, with_hidden=with_hidden)
    time_range = range(start_time or 0, 2**62 if end_time is None else end_time)
    channel_id = None if audience.sees_all_rolls else ctx.location.channel
    roll_numbers = rolls.get_roll_number_range(ctx.db, ctx.server, channel_id, audience, time_range)
    if not roll_numbers:
        raise Refusal(
            _NO_ROLLS_MESSAGE
            if start_time is None and end_time is None
            else t"There are no rolls to export for those days. Change `since` or `until`."
        )
    return LogExport(ctx.server, channel_id, roll_numbers[0], roll_numbers[-1])


def save_remaining_export(ctx: Context, export: LogExport, sent_part: ExportPart) -> int:
    """Store the remainder of `export` after `sent_part` as a draft, and return the draft's id."""
    assert sent_part.next_roll_number
    remainder = export._replace(
        first=sent_part.next_roll_number, part=export.part + 1, rolls_before=export.rolls_before + sent_part.roll_count
    )
    return drafts.save_draft(ctx, remainder._asdict())


def resume_log_export(ctx: Context, draft_id: int) -> LogExport:
    """Return the export in the draft `draft_id`. Raise `Refusal` if it is server-wide and the caller is not a GM."""
    export = LogExport(**drafts.load_draft(ctx, draft_id))
    if export.channel is None:
        ctx.require_gm("export the whole server's log")
    return export


def get_current_seed(ctx: Context) -> SeedRecord:
    """Return the seed that the server's public rolls currently use."""
    return seeds.load_current_seed(ctx.db, ctx.server)


class SeedRotation(NamedTuple):
    """A seed that has been revealed, and its replacement."""

    old: SeedRecord
    new: SeedRecord


def reveal_seed(ctx: Context) -> SeedRotation:
    """Retire the server's current seed, and return it with its replacement."""
    seeds.rotate_seed(ctx.db, ctx.server)
    return SeedRotation(seeds.load_seed(ctx.db, ctx.server, ctx.state.seed_number), get_current_seed(ctx))
