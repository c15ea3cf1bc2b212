"""Generators of the costliest packs: those that can be imported, and those that an earlier release may have stored."""

from collections.abc import Iterable, Iterator
from itertools import count, islice, product
from string import ascii_lowercase

from engine.packs import limits
from engine.packs.loader import MAX_PACK_BYTES, load_built_in_pack

HEADER = 'name = "Large"\nextends = "bx"\n'
BASE_CLASS = "[classes.A]\nxp = [0]\nhit_die = 6\n"
LONG_DICE = "+".join("1" * 24)


def generate_names(name_count: int | None = None, prefix: str = "") -> Iterator[str]:
    """Yield distinct names, shortest first."""
    names = (prefix + "".join(letters) for length in count(1) for letters in product(ascii_lowercase, repeat=length))
    return islice(names, name_count)


def format_array(names: Iterable[str]) -> str:
    return "[" + ",".join(f'"{name}"' for name in names) + "]"


def join_within_limit(lines: Iterable[str]) -> str:
    """Return `HEADER` and as many of `lines` as fit, leaving room for a comment that makes the text unique."""
    parts, length = [HEADER], len(HEADER)
    for line in lines:
        length += len(line) + 1
        if length > MAX_PACK_BYTES - 20:
            break
        parts.append(line + "\n")
    return "".join(parts)


def make_immune_pack(key_count: int) -> str:
    """Return a pack in which class B is `like` A, and each has `key_count` different `immune` keys."""
    tables = ["".join(f"{name}=[]\n" for name in generate_names(key_count, prefix)) for prefix in "ab"]
    return f'{HEADER}{BASE_CLASS}[classes.A.immune]\n{tables[0]}[classes.B]\nlike="A"\n[classes.B.immune]\n{tables[1]}'


def _generate_like_classes() -> Iterator[str]:
    yield BASE_CLASS
    yield from (f'[classes.B{name}]\nlike="A"\nimmune.own=[]' for name in generate_names(16))
    yield "[classes.A.immune]"


def _generate_attack_monsters(monster_count: int, attack_format: str = "{}") -> Iterator[str]:
    names = (chr(code) for code in count(0x4E00) if chr(code).isalpha() and chr(code).isprintable())
    yield "[monsters]"
    for monster in generate_names(monster_count, "m"):
        routines = [",".join(attack_format.format(name) for name in islice(names, 12)) for _ in range(12)]
        attacks = " or ".join(routines[: 504 // (len(routines[0]) + 4)])
        yield f'{monster}={{armour=1,hit_dice=1,attacks="{attacks}"}}'


def _generate_spells(list_count: int, spell_count: int, fields: str = "") -> Iterator[str]:
    for list_name in generate_names(list_count):
        yield f"[spells.{list_name}]"
        yield from (
            f"{name}={{level=1{fields.format(index + 2)}}}" for index, name in enumerate(generate_names(spell_count))
        )


def _generate_aliased_entries(
    section: str, fields: str, entry_count: int, alias_count: int, alias_prefix: str = "q"
) -> Iterator[str]:
    aliases = generate_names(prefix=alias_prefix)
    yield f"[{section}]"
    for name in generate_names(entry_count, "z"):
        yield f"{name}={{{fields}aliases={format_array(islice(aliases, alias_count))}}}"


def _generate_pattern_names() -> Iterator[str]:
    """Yield class, save and coin aliases that nearly reach `MAX_PATTERN_LENGTH`. A space is the costliest character."""
    names = (" ".join(name) for name in generate_names(prefix="q"))
    alias_count = (limits.MAX_PATTERN_LENGTH - 500) // 10
    for table in ("classes.Thief", "classes.Elf", "saves.death", "saves.breath"):
        yield f"[{table}]\naliases={format_array(islice(names, alias_count))}"
    yield "[money.aliases]"
    yield from (f'"{name} long coin"="gp"' for name in islice(names, 90))


def _generate_treasure_types() -> Iterator[str]:
    sides = count(2)
    for name in generate_names(70, "t"):
        rows = (" + ".join(f"1d{next(sides)} gp" for _ in range(5)) for _ in range(20))
        yield f"[treasure.types.{name}]\nrows={format_array(rows)}"


def make_importable_packs() -> dict[str, str]:
    """Return packs that are at the import limits, by description."""
    shapes = {
        "monster attacks": _generate_attack_monsters(120, "{}(1d6+a,b,c)"),
        "monsters that save as a class": [
            *_generate_aliased_entries("monsters", 'armour=1,hit_dice=9,save_as="Elf 9",appearing=1,', 760, 2),
            "[monster_rules]\nhit_die=6",
        ],
        "classes like a large one": [
            *_generate_like_classes(),
            *(f"{name}={format_array(generate_names(100))}" for name in generate_names(99)),
        ],
        "spells with dice": _generate_spells(2, 940, f',dice="{LONG_DICE}+{{}}"'),
        "equipment with dice": _generate_aliased_entries("equipment", f'price="1gp",damage="{LONG_DICE}",', 900, 2),
        "treasure rows": _generate_treasure_types(),
        "without": ["without=" + format_array(_list_removable_paths())],
        "class, save and coin aliases": _generate_pattern_names(),
        "every section at its limit": [
            *_generate_pattern_names(),
            *_generate_aliased_entries("skills", 'everyone="1in6",', 180, 15),
            *_generate_aliased_entries("monster_rules.riders", 'save="death",', 80, 35),
            *_generate_aliased_entries("equipment", 'price="1gp",', 900, 2),
            *_generate_attack_monsters(31),
            *islice(_generate_aliased_entries("monsters", "armour=1,hit_dice=1,", 700, 2), 1, None),
            *_generate_spells(2, 940),
        ],
    }
    return {description: join_within_limit(lines) for description, lines in shapes.items()}


def _list_removable_paths() -> list[str]:
    """Return 1,000 `without` paths, in a spelling that has no exact match."""
    fields = ("attacks", "morale", "move", "appearing", "in_lair", "treasure")
    monsters = load_built_in_pack("bx").monsters.values()
    paths = (
        f"monsters.{monster.name.upper()}.{field}"
        for monster in monsters
        for field in fields
        if field in monster.model_fields_set
    )
    return list(islice(paths, 1000))


def make_legacy_packs() -> dict[str, str]:
    """Return packs that release 0.2.0 accepts and that exceed the import limits, by description."""
    shapes = {
        "2,600 immune keys in two classes": [make_immune_pack(2600).removeprefix(HEADER)],
        "16 classes like a huge one": [*_generate_like_classes(), *(f"{name}=[]" for name in generate_names(30_000))],
        "one table in 3,000 spellings": [
            BASE_CLASS + "[classes.A.immune]",
            *(f"{name}=[]" for name in generate_names(3000)),
            '[classes.B]\nlike="A"',
            *(f'"immune{index:b}".a=[]'.replace("0", "-").replace("1", "_") for index in range(3000)),
        ],
        "monster attacks": _generate_attack_monsters(760),
        "spells": _generate_spells(20, 1000),
        "monster aliases": _generate_aliased_entries("monsters", "armour=1,hit_dice=1,", 760, 100),
        "class aliases": _generate_aliased_entries("classes", 'like="Elf",', 17, 100, "q " * 18),
        "coin aliases": ["[money.aliases]", *(f'{name}="gp"' for name in generate_names(30_000, "q"))],
    }
    return {description: join_within_limit(lines) for description, lines in shapes.items()}
