"""Roll, add and delete random tables: the built-in ones, and a server's own."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from bot.services import character_lookup, rolls, visibility
from bot.services.actors import Actor
from bot.services.context import Context
from bot.services.rolls import RollOutcome
from bot.storage.queries import tables
from engine.errors import Refusal
from engine.gameplay.characters.stats import get_stat
from engine.parsing.commands.table import build_unknown_table_error
from engine.parsing.suggestions import parse_with_suggestions
from engine.rules.requests import TableRequest
from engine.rules.stats import validate_score
from engine.tables.links import MAX_LINKED_TABLE_COUNT, list_reachable_tables, require_no_cycle
from engine.tables.rolling import TableRoll
from engine.tables.table import Table, load_builtin_tables
from engine.text.normalization import format_suggestion, normalize_name, quote_input

MAX_TABLES_PER_SERVER = 100


def list_server_table_names(ctx: Context) -> list[str]:
    """Return the names of the server's own tables that the caller may see."""
    return tables.list_table_names(ctx.db, ctx.server, for_gm=visibility.can_see_gm_tables(ctx))


def list_table_names(ctx: Context) -> list[str]:
    """Return the names of the server's own tables that the caller may see, followed by the built-in ones."""
    return [*list_server_table_names(ctx), *(table.name for table in load_builtin_tables().values())]


def list_rollable_table_names(ctx: Context) -> list[str]:
    """Return every name that can be rolled: the tables, and then their columns, as in `Dungeon Level 2`."""
    return list(dict.fromkeys([*list_table_names(ctx), *_load_table_columns(ctx)]))


def roll_on_table(
    ctx: Context, input_text: str, parse: Callable[[str], TableRequest], character_name: str | None
) -> RollOutcome:
    """Parse `input_text` with `parse`, and roll on the table that it names."""
    request, table_roll = parse_with_suggestions(
        lambda candidate_text: _prepare_table_roll(ctx, parse(candidate_text), character_name), input_text
    )
    return rolls.roll_for_display(ctx, table_roll, Actor.from_caller(ctx), request.visibility, label=request.label)


def _prepare_table_roll(
    ctx: Context, request: TableRequest, character_name: str | None
) -> tuple[TableRequest, TableRoll]:
    """Check the caller's permission, and return `request` with its unrolled table roll, including any CHA modifier."""
    table = get_table(ctx, request.name)
    visibility.require_table_roll_permission(ctx, request.visibility, is_built_in=_is_built_in(table.name))
    charisma = request.cha
    if (request.uses_cha or character_name) and charisma is None:
        charisma = get_stat(character_lookup.get_acting_character(ctx, character_name).sheet, "cha", ctx.pack).score
    modifier = request.modifier + (0 if charisma is None else table.get_charisma_modifier(validate_score(charisma)))
    return request, build_table_roll(ctx, table, modifier)


def build_table_roll(ctx: Context, table: Table, modifier: int = 0) -> TableRoll:
    """Return a roll on `table` that includes the tables it links to. A deleted one is only named in the result."""
    linked_rolls = []
    if not _is_built_in(table.name):
        links = _add_column_links(ctx, tables.load_table_links(ctx.db, ctx.server))
        for name in list_reachable_tables(links.get(normalize_name(table.name), ()), links)[:MAX_LINKED_TABLE_COUNT]:
            with suppress(Refusal):
                linked_rolls.append(get_table(ctx, name).build_roll(0))
    return replace(table.build_roll(modifier), others=tuple(linked_rolls))


def _add_column_links(ctx: Context, links: dict[str, list[str]]) -> dict[str, list[str]]:
    """Return `links` with an entry for each column, which is assumed to link wherever its table does."""
    columns = _load_table_columns(ctx) if links else {}
    return {
        normalize_name(column): links.get(normalize_name(table_name), []) for column, (table_name, _) in columns.items()
    } | links


def get_readable_table(ctx: Context, name: str) -> Table:
    """Return the table `name`. Raise `Refusal` if there is none, or if the caller may not read it."""
    table = get_table(ctx, name)
    visibility.require_table_read_permission(ctx, is_built_in=_is_built_in(table.name))
    return table


def require_table_slot(ctx: Context, name: str) -> None:
    """Raise `Refusal` if a table is already called `name`, or if the server has the maximum number of tables."""
    for existing_name in list_table_names(ctx):
        if normalize_name(existing_name) == normalize_name(name):
            hint = t"" if _is_built_in(name) else t", or `/table delete` that one"
            raise Refusal(t"There is already a table called {existing_name}. Pick another name{hint}.")
    if len(list_server_table_names(ctx)) >= MAX_TABLES_PER_SERVER:
        raise Refusal(t"A server holds at most {MAX_TABLES_PER_SERVER} tables. Make room with `/table delete`.")


def add_table(ctx: Context, table: Table, linked_names: list[str], *, for_players: bool) -> None:
    """Store `table`, whose entries roll on `linked_names`.

    Raise `Refusal` unless the caller is a GM and the links are valid.
    """
    ctx.require_gm("add a table")
    require_table_slot(ctx, table.name)
    if len(linked_names) > MAX_LINKED_TABLE_COUNT:
        raise Refusal(
            t"A table rolls on at most {MAX_LINKED_TABLE_COUNT} others, and this names {len(linked_names):,}."
        )
    tables.insert_table(ctx.db, ctx.server, table, linked_names, gm_only=not for_players)
    if linked_names:
        _validate_table_links(ctx, table, linked_names)
    if linked_names and for_players:
        _require_links_for_players(ctx, linked_names)


def _require_links_for_players(ctx: Context, linked_names: list[str]) -> None:
    """Raise `Refusal` if any of `linked_names` is a table that players cannot roll."""
    player_ctx = ctx.with_caller(ctx.caller._replace(manages_server=False, roles=()))
    if hidden_names := sorted(set(linked_names) - set(map(normalize_name, list_rollable_table_names(player_ctx)))):
        raise Refusal(
            t"An entry rolls on {quote_input(hidden_names[0])}, which is only for GMs. "
            t"Leave `players` out, or add that table again with `players:True`."
        )


def _validate_table_links(ctx: Context, table: Table, linked_names: list[str]) -> None:
    """Raise `Refusal` if `table` links to an unknown table, forms a cycle, or reaches too many tables."""
    known_names = list_rollable_table_names(ctx)
    if unknown_names := sorted(set(linked_names) - set(map(normalize_name, known_names))):
        hint = format_suggestion(unknown_names[0], known_names, t"Add that table first.")
        raise Refusal(t"An entry rolls on {quote_input(unknown_names[0])}, which is not a table here. {hint}")
    links = _add_column_links(ctx, tables.load_table_links(ctx.db, ctx.server))
    for name in (table.name, *(f"{table.name} {heading}" for heading in table.columns)):
        require_no_cycle(normalize_name(name), links)
    if len(list_reachable_tables(linked_names, links)) > MAX_LINKED_TABLE_COUNT:
        raise Refusal(
            t"A table leads to at most {MAX_LINKED_TABLE_COUNT} others, counting those that they roll on, "
            t"and {table.name} leads to more."
        )


def get_deletable_table(ctx: Context, name: str) -> Table:
    """Return the server's own table `name`. Raise `Refusal` if there is none, or if it is built in."""
    table = _find_whole_table(ctx, name)
    if not table:
        raise build_unknown_table_error(name, list_table_names(ctx))
    if _is_built_in(table.name):
        raise Refusal(t"{table.name} is built in, and cannot be deleted.")
    return table


def delete_table(ctx: Context, table: Table) -> None:
    """Delete the server's own `table`."""
    tables.delete_table(ctx.db, ctx.server, table)


def _is_built_in(name: str) -> bool:
    """Return whether `name` is the name of a built-in table."""
    return normalize_name(name) in load_builtin_tables()


def _load_table_columns(ctx: Context) -> dict[str, tuple[str, str]]:
    """Return each column's table name and heading, by the name that rolls that column."""
    headings_by_table = tables.load_table_headings(ctx.db, ctx.server, for_gm=visibility.can_see_gm_tables(ctx))
    return {
        f"{table_name} {heading}": (table_name, heading)
        for table_name in headings_by_table
        for heading in headings_by_table[table_name]
    }


def _find_whole_table(ctx: Context, name: str) -> Table | None:
    """Return the built-in table or caller-visible server table `name`, never a single column, or None."""
    return load_builtin_tables().get(normalize_name(name)) or tables.find_table(
        ctx.db, ctx.server, name, for_gm=visibility.can_see_gm_tables(ctx)
    )


def get_table(ctx: Context, name: str) -> Table:
    """Return the table or column called `name` among those that the caller may roll. Raise `Refusal` if there is none.

    Permission to read the table's entries is not checked.
    """
    if table := _find_whole_table(ctx, name):
        return table
    for column_name, (table_name, heading) in _load_table_columns(ctx).items():
        if normalize_name(column_name) == normalize_name(name) and (table := _find_whole_table(ctx, table_name)):
            return table.extract_column(heading)
    raise build_unknown_table_error(name, list_rollable_table_names(ctx))
