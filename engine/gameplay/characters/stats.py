"""Resolve the stat for a check: from the sheet, else from the class, else the pack's default for everyone."""

from collections.abc import Mapping

from engine.abilities import ABILITIES, ABILITIES_BY_NAME, Ability
from engine.errors import AmbiguousInputError, Refusal
from engine.gameplay.characters.classes import find_class_level
from engine.messages import MessageSource, join_messages
from engine.models.inventory import Skill
from engine.models.sheet import Sheet
from engine.packs.schema.entries import SkillDefinition as PackSkill
from engine.packs.schema.pack import Pack
from engine.rules import ladder
from engine.rules.stat_names import find_save_key, format_save_title
from engine.rules.stats import DEFAULT_RATING_SOURCE, SHEET_RATING_SOURCE, Stat
from engine.text.normalization import format_suggestion, normalize_name, quote_input
from engine.text.quoting import strip_quotes

_MAX_LISTED_SKILL_COUNT = 8


class AmbiguousSkillError(AmbiguousInputError):
    """A name matches more than one of a character's skills."""


def get_stat(sheet: Sheet, name: str, pack: Pack) -> Stat:
    """Return the ability, skill or save with the normalized `name`. Raise `Refusal` if `sheet` has none."""
    if stat := find_stat(sheet, name, pack):
        return stat
    raise _build_unknown_stat_error(sheet, name, pack)


def find_stat(sheet: Sheet, name: str, pack: Pack) -> Stat | None:
    """Return the ability, skill or save with the normalized `name`, or None if the name is not recognised.

    This skips the slow search for suggestions in `get_stat`, so it suits a whole party. It still raises `Refusal` for
    an ability or save that `sheet` lacks, and for an ambiguous skill.
    """
    if ability := ABILITIES_BY_NAME.get(name):
        return Stat(ability.upper(), _require_score(sheet, ability))
    for skill in sheet.skills:
        if normalize_name(skill.name) == name:
            return _resolve_sheet_skill(sheet, skill)
    if save_key := find_save_key(name, pack, sheet.saves):
        if stat := find_save(sheet, save_key, pack):
            return stat._replace(name=format_save_title(name))
        title = format_save_title(name)
        class_hint = ", or give them a class" if pack.classes and not find_class_level(sheet, pack) else ""
        raise Refusal(t"{sheet.name} has no {title}. Add it with `/sheet set {title}` and then its number{class_hint}.")
    pack_skills = pack.skill_index.list_matches(name)
    overrides = map_skill_overrides(sheet, pack) if pack_skills else {}
    matches = [stat for skill in pack_skills if (stat := _resolve_pack_skill(sheet, skill, overrides, pack))]
    if len(matches) > 1:
        candidates = [match.name for match in matches]
        raise AmbiguousSkillError(t"{sheet.name} has both {' and '.join(candidates)}. Which is it?", name, candidates)
    if matches:
        return matches[0]
    # Quotes are stripped from input, but a stored skill name may contain them.
    return next(
        (
            _resolve_sheet_skill(sheet, skill)
            for skill in sheet.skills
            if strip_quotes(normalize_name(skill.name)) == name
        ),
        None,
    )


def find_save(sheet: Sheet, key: str, pack: Pack) -> Stat | None:
    """Return the save `key` from `sheet`, else from its class, or None if neither has it."""
    name = pack.saves[key].name if key in pack.saves else key
    if key in sheet.saves:
        return Stat(name, rated_mechanic="save", rating=sheet.saves[key], source=SHEET_RATING_SOURCE)
    class_level = find_class_level(sheet, pack)
    if not class_level or key not in class_level.character_class.saves:
        return None
    stat = Stat(name, rated_mechanic="save", rating=class_level.saves[key], source=class_level.title)
    return _apply_ability_modifier(stat, sheet, pack.saves[key].ability)


def list_saves(sheet: Sheet, pack: Pack) -> list[Stat]:
    """Return every save that `sheet` or its class has, in the order of `pack`."""
    return [stat for key in dict.fromkeys([*pack.saves, *sheet.saves]) if (stat := find_save(sheet, key, pack))]


def list_derived_skills(sheet: Sheet, pack: Pack) -> list[Stat]:
    """Return the skills that `sheet` has from its class or by default, and does not override."""
    overrides = map_skill_overrides(sheet, pack)
    skill_stats = (
        _resolve_pack_skill(sheet, skill, overrides, pack)
        for skill in pack.skills.values()
        if skill.name not in overrides
    )
    return [stat for stat in skill_stats if stat]


def list_stat_names(sheet: Sheet, pack: Pack) -> list[str]:
    """Return the names of all the abilities, skills and saves that `sheet` can check."""
    return [
        *(ability for ability in ABILITIES if ability in sheet.scores),
        *(skill.name for skill in sheet.skills),
        *(f"save {stat.name}" for stat in list_saves(sheet, pack)),
        *(stat.name for stat in list_derived_skills(sheet, pack)),
    ]


def map_skill_overrides(sheet: Sheet, pack: Pack) -> dict[str, Skill]:
    """Return the skills on `sheet` that override one of `pack`'s under any of its names, by the pack skill's name.

    A name that matches several pack skills refers to the one that the class has.
    """
    class_level = find_class_level(sheet, pack)
    class_skill_names = class_level.character_class.skills if class_level else {}
    overrides: dict[str, Skill] = {}
    for sheet_skill in sheet.skills:
        if names := [skill.name for skill in pack.skill_index.list_matches(sheet_skill.name)]:
            overridden_name = next((name for name in names if name in class_skill_names), names[0])
            overrides.setdefault(overridden_name, sheet_skill)
    return overrides


def _resolve_pack_skill(sheet: Sheet, skill: PackSkill, overrides: Mapping[str, Skill], pack: Pack) -> Stat | None:
    """Return the stat for `skill` from `overrides`, else the class of `sheet`, else the default, else None.

    A class or default rating is adjusted by the skill's ability modifier, but not to below 1.
    """
    if sheet_skill := overrides.get(skill.name):
        return _resolve_sheet_skill(sheet, sheet_skill)
    class_level = find_class_level(sheet, pack)
    if class_level and (chance := class_level.skills.get(skill.name)):
        source = class_level.title
    elif chance := skill.everyone:
        source = DEFAULT_RATING_SOURCE
    else:
        return None
    stat = _apply_ability_modifier(
        Stat(skill.name, rated_mechanic=chance.mechanic, rating=chance.rating, source=source), sheet, skill.ability
    )
    return stat._replace(adjustment=max(stat.adjustment, min(0, 1 - chance.rating)))  # a low score leaves some chance


def _resolve_sheet_skill(sheet: Sheet, skill: Skill) -> Stat:
    """Convert `skill` to a `Stat`. Raise `Refusal` if it is rolled on an ability that `sheet` has no score for."""
    if skill.ability:
        return Stat(skill.name, _require_score(sheet, skill.ability), skill.ability.upper(), skill.value)
    if skill.kind == "score":
        return Stat(skill.name, skill.value)
    return Stat(skill.name, rated_mechanic=skill.kind, rating=skill.value, source=SHEET_RATING_SOURCE)


def _apply_ability_modifier(stat: Stat, sheet: Sheet, ability: Ability | None) -> Stat:
    """Return `stat` adjusted by the modifier of `ability`, or unchanged if `sheet` has no such score."""
    if not ability or ability not in sheet.scores:
        return stat
    return stat._replace(ability=ability.upper(), adjustment=ladder.get_modifier(sheet.scores[ability]))


def _require_score(sheet: Sheet, ability: Ability) -> int:
    """Return the `ability` score on `sheet`. Raise `Refusal` if it has none."""
    if ability not in sheet.scores:
        raise Refusal(t"{sheet.name} has no {ability.upper()}. Add it with `/sheet set {ability} 12`.")
    return sheet.scores[ability]


def _build_unknown_stat_error(sheet: Sheet, name: str, pack: Pack) -> Refusal:
    """Return the error for `name`: an unspecified save, a pack skill that `sheet` lacks, or an unknown name."""
    save_names = [save.name for save in pack.saves.values()]
    if name in ("save", "saves"):
        choices = join_messages(", ", (t"`save {save_name}`" for save_name in save_names))
        return Refusal(t"Which save? Write one of {choices}.")
    if pack.skill_index.list_matches(name):
        return build_missing_skill_error(sheet, name)
    known_names = [*pack.skill_index.names, *list_stat_names(sheet, pack), *ABILITIES, *ABILITIES.values(), *save_names]
    hint = t"{describe_default_skills(pack)} A skill of your own is added with `/sheet set {name} 2in6`."
    return Refusal(t"No skill {quote_input(name)}. {format_suggestion(name, known_names, hint)}")


def describe_default_skills(pack: Pack) -> MessageSource:
    """Return a sentence that lists the skills that every character can check."""
    skills = [t"`{skill.name}`" for skill in pack.skills.values() if skill.everyone][:_MAX_LISTED_SKILL_COUNT]
    return t"Anyone can try {join_messages(', ', skills)}{' or ' if skills else ''}an ability, such as `wis`."


def build_missing_skill_error(sheet: Sheet, name: str) -> AmbiguousInputError:
    """Return the error for a skill that `sheet` lacks, but that the pack or another character has."""
    return AmbiguousInputError(
        t"{sheet.name} does not have {quote_input(name)}. {_format_add_skill_hint(sheet, name)}", name
    )


def _format_add_skill_hint(sheet: Sheet, name: str) -> MessageSource:
    return t"Add it to {sheet.name} with `/sheet set {name} 2in6`, `{name} 40%` or `{name} dex skilled`."
