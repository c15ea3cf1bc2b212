"""Format character sheets as text."""

from collections.abc import Iterator, Sequence

from bot.ui.layout import (
    BLANK_LINE,
    MAX_CARD_LENGTH,
    MIDDLE_DOT,
    NO_BREAK_SPACE,
    SPACE,
    join_inline,
    join_lines,
    join_names,
    join_truncated,
    paginate_blocks,
    select_first_fitting,
)
from bot.ui.markdown import Markdown, Markup, OptionalMarkup, escape_markdown, make_non_breaking
from bot.ui.numbers import format_armour_class
from engine.abilities import ABILITIES
from engine.gameplay.characters import experience, gear, magic, purse, stats
from engine.gameplay.characters.attacks import get_attack_bonus
from engine.gameplay.characters.classes import find_class_level
from engine.models.fields import FlagField
from engine.models.inventory import InventoryItem, Weapon
from engine.models.sheet import SHEET_FIELDS, Sheet
from engine.models.weapon_damage import add_strength_to_damage
from engine.packs.schema.pack import Pack
from engine.parsing.sheet_text.writer import diff_sheets
from engine.rules import ladder
from engine.rules.house_rules import HouseRules
from engine.rules.stats import DEFAULT_RATING_SOURCE, Stat, format_rating
from engine.text.normalization import format_count

_MAX_FULL_PREVIEW_COUNT = 20
_MAX_SECTION_LENGTH = 3000
# These fields are positioned explicitly. Every other field follows the scores, in its default format.
_CUSTOM_LAYOUT_FIELDS = {
    "name",
    "character_class",
    "level",
    "npc",
    "retainer",
    "dead",
    "scores",
    "hp",
    "armour",
    "attack",
    "xp",
}
_CUSTOM_LAYOUT_FIELDS |= {"saves", "skills", "weapons", "rolls", "prepared", "cast", "gear", "coins", "notes"}


def format_sheet_blocks(sheet: Sheet, house_rules: HouseRules) -> list[Markdown]:
    """Format all of `sheet` as blocks of text that wrap well on a phone, with three ability scores to a line."""
    pack = house_rules.pack
    scores = [_format_score(ability, sheet.scores[ability]) for ability in ABILITIES if ability in sheet.scores]
    saves = [t"{save.name}{NO_BREAK_SPACE}{_format_stat_rating(save)}" for save in stats.list_saves(sheet, pack)]
    skills = [t"{skill.name} {skill.rating}" for skill in sheet.skills]
    skills += [
        t"{stat.name} {_format_stat_rating(stat)}"
        for stat in stats.list_derived_skills(sheet, pack)
        if stat.source != DEFAULT_RATING_SOURCE
    ]
    pips = t" ({format_count(sheet.pips, 'pip')} spent)" if sheet.pips else None
    other_fields: list[Markup] = [
        Markdown.from_trusted(line)  # `format_lines` escapes the user's text with the callback
        for key, field in SHEET_FIELDS.items()
        if key not in _CUSTOM_LAYOUT_FIELDS
        for line in field.format_lines(sheet, escape_markdown)
    ]
    attack, move = get_attack_bonus(sheet, pack), gear.calculate_movement_rate(sheet, pack)
    other_fields += [t"move{NO_BREAK_SPACE}{move}'"] if move else []
    blocks: list[OptionalMarkup] = [
        join_inline(t"**{sheet.name}**", _format_class_and_level(sheet), *_list_flag_labels(sheet)),
        join_inline(*scores[:3]),
        join_inline(*scores[3:]),
        join_inline(
            *_format_combat_stats(sheet, house_rules),
            t"attack {attack:+}" if attack or sheet.attack is not None else None,
            *other_fields,
        ),
        format_experience(sheet, pack),
        _format_section("Saves", saves),
        t"**Skills**{pips} {join_inline(*skills)}" if skills else None,
        _format_section("Weapons", [_format_weapon(sheet, weapon) for weapon in gear.list_weapons(sheet, pack)]),
        _format_section("Rolls", [t"{roll.name} {roll.dice}" for roll in sheet.rolls]),
        *format_spell_lines(sheet, pack),
        *format_gear_blocks(sheet),
        *(t"> {line}" for line in sheet.notes.splitlines() if line),
    ]
    return [Markdown(block) for block in blocks if block]


def format_sheet_summary(sheet: Sheet, house_rules: HouseRules) -> Markdown:
    """Format the name, class, level, hit points, armour class and flags of `sheet` on one line."""
    return join_inline(
        t"**{sheet.name}**",
        _format_class_and_level(sheet),
        *_format_combat_stats(sheet, house_rules),
        *_list_flag_labels(sheet),
    )


def format_experience(sheet: Sheet, pack: Pack) -> Markdown | None:
    """Format the XP of `sheet`, with the next level's threshold and any class bonus.

    Return None if the sheet records no XP, unless it has both a class and coins.
    """
    class_level = find_class_level(sheet, pack)
    if sheet.xp is None and not (class_level and sheet.coins):
        return None
    threshold_text = t" of {class_level.next_level.required_xp:,}" if class_level and class_level.next_level else None
    text = Markdown(t"XP {experience.get_xp(sheet, pack):,}{threshold_text}")
    if class_level and (bonus := experience.calculate_xp_bonus(class_level.character_class, sheet, pack)).percent:
        text += t" ({bonus.percent:+}% for {' and '.join(map(str.upper, bonus.abilities)) or 'the class'})"
    return text


def format_spell_lines(sheet: Sheet, pack: Pack) -> list[Markup]:
    """Return one line for each spell level of `sheet`, or its prepared and cast spells if `pack` gives it no slots."""
    slots = magic.list_spell_slots(sheet, pack)
    if not slots:  # the sheet may still list spells from another pack
        names_by_title = {"Prepared": sheet.prepared, "Cast": sheet.cast}
        return [
            t"**{title}** {join_names(names, _MAX_SECTION_LENGTH, MIDDLE_DOT)}"
            for title, names in names_by_title.items()
            if names
        ]
    return [t"**Spells, level {level_slots.level}:** {format_spell_slots(level_slots)}" for level_slots in slots]


def format_spell_slots(slots: magic.SpellSlots) -> Markdown:
    """Format the prepared spells, the free slot count and the cast spells of one spell level."""
    return join_inline(
        *(t"{name}" for name in slots.ready_spells),
        t"{slots.free_count} free" if slots.free_count else None,
        *(t"~~{name}~~" for name in slots.cast_spells),
    )


def format_gear_blocks(sheet: Sheet) -> list[Markup]:
    """Format all the gear and coins of `sheet` as blocks that each fit in a message."""
    blocks: list[Markup] = []
    if sheet.gear:
        first_item, *other_items = (format_item(item) + (t" (in use)" if item.worn else t"") for item in sheet.gear)
        blocks += paginate_blocks([t"**Gear** {first_item}", *other_items], MIDDLE_DOT, _MAX_SECTION_LENGTH)
    if sheet.coins:
        blocks.append(t"**Coins** {purse.format_coins(sheet.coins)}")
    return blocks


def format_item(item: InventoryItem) -> Markdown:
    """Return the escaped name of `item`, with its count unless that is 1."""
    return Markdown(t"{item.name}") + (t"{NO_BREAK_SPACE}×{item.count:,}" if item.count != 1 else t"")


def format_sheet_changes(before: Sheet, after: Sheet, house_rules: HouseRules) -> Markdown:
    """Return a confirmation that lists the values that differ between the sheets `before` and `after`."""
    removed, added = diff_sheets(before, after, house_rules)
    if not removed and not added:
        return Markdown(t"**{after.name}** already has that. Nothing changed.")
    return join_lines(
        t"Saved **{after.name}**.",
        t"Now: {join_names(added, 1900, MIDDLE_DOT)}" if added else None,
        t"Was: {join_names(removed, 1900, MIDDLE_DOT)}" if removed else None,
    )


def format_import_preview(
    sheets: Sequence[Sheet],
    skipped_lines: Sequence[str],
    house_rules: HouseRules,
    footer: Markup,
    unlisted_count: int = 0,
) -> Markdown:
    """Format `sheets` as fully as fits, then `skipped_lines`, the `unlisted_count` of other lines, and `footer`."""

    def iter_versions() -> Iterator[Markup]:
        heading = Markdown(t"I read {format_count(len(sheets), 'character')}. Nothing is saved yet.")
        trailer = join_lines(
            t"**Left out** {join_names(skipped_lines, 700, MIDDLE_DOT)}" if skipped_lines else None,
            t"Besides those, I left out {format_count(unlisted_count, 'other thing')}." if unlisted_count else None,
            footer,
        )
        if len(sheets) <= _MAX_FULL_PREVIEW_COUNT:
            full_sheets = BLANK_LINE.join(join_lines(*format_sheet_blocks(sheet, house_rules)) for sheet in sheets)
            yield t"{heading}\n\n{full_sheets}\n\n{trailer}"
        max_length = min(2200, MAX_CARD_LENGTH - heading.length - trailer.length - 4)
        summaries = join_truncated(
            (format_sheet_summary(sheet, house_rules) for sheet in sheets), max_length, total_count=len(sheets)
        )
        yield t"{heading}\n\n{summaries}\n\n{trailer}"

    return select_first_fitting(iter_versions())


def _format_section(title: str, items: Sequence[Markup]) -> Markdown | None:
    """Return the bold `title` followed by `items` on one truncated line, or None if there are no items."""
    return Markdown(t"**{title}** {join_truncated(items, _MAX_SECTION_LENGTH, MIDDLE_DOT)}") if items else None


def _format_stat_rating(stat: Stat) -> Markdown:
    """Return the rating of `stat`, with any adjustment in parentheses."""
    adjustment = t"{NO_BREAK_SPACE}({stat.adjustment:+})" if stat.adjustment else None
    return Markdown(t"{format_rating(stat.rated_mechanic, stat.rating)}{adjustment}")


def _list_flag_labels(sheet: Sheet) -> list[Markup]:
    """Return the label of each flag that is set on `sheet`, such as NPC or dead."""
    return [
        t"{field.word}" for key, field in SHEET_FIELDS.items() if isinstance(field, FlagField) and getattr(sheet, key)
    ]


def _format_score(ability: str, score: int) -> Markdown:
    """Return `ability` and `score` as in `STR 17 (+2)`, omitting a modifier of 0."""
    modifier = ladder.get_modifier(score)
    return make_non_breaking(t"{ability.upper()} **{score}**" + (t" ({modifier:+})" if modifier else t""))


def _format_weapon(sheet: Sheet, weapon: Weapon) -> Markdown:
    """Format `weapon` with its damage after STR.

    Many sheets already include STR in the damage, so their owners need to see that attacks add it.
    """
    adjusted_damage = add_strength_to_damage(sheet, weapon)
    strength_note = adjusted_damage and t"({adjusted_damage} with STR)"
    return SPACE.join([t"{weapon.name} {weapon.damage}", t"{weapon.traits}", strength_note])


def _format_class_and_level(sheet: Sheet) -> Markdown:
    """Return the class and level of `sheet`, as in `Fighter 2` or `level 2`, omitting whichever is missing."""
    name = Markdown(t"{sheet.character_class or ''}")
    return name if sheet.level is None else Markdown(t"{name or 'level'} {sheet.level}")


def _format_combat_stats(sheet: Sheet, house_rules: HouseRules) -> list[Markup]:
    """Return the hit points and the armour class of `sheet`, each only if it is known."""
    armour = gear.get_armour(sheet, house_rules.pack)
    stat_texts: list[Markup] = [t"{line}" for line in SHEET_FIELDS["hp"].format_lines(sheet, str)]
    if armour is not None:
        stat_texts.append(format_armour_class(armour, house_rules.armour_style))
    return [make_non_breaking(text) for text in stat_texts]
