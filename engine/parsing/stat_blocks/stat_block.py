"""From one monster's labelled values to a `Group`."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from pydantic import ValidationError

from engine.errors import Refusal
from engine.models.foes import MAX_FOE_COUNT, NUMBER, MonsterGroup
from engine.packs.schema.monster_attacks import DAMAGE_DICE_PATTERN
from engine.packs.schema.monster_dice import HitDice, parse_hit_dice, parse_plain_dice
from engine.packs.schema.monsters import Monster, get_class_saves
from engine.packs.schema.pack import Pack
from engine.packs.schema.values import get_clamped
from engine.parsing.stat_blocks.armour import read_published_armour
from engine.parsing.stat_blocks.attacks import read_published_attacks
from engine.parsing.stat_blocks.records import Record, Value
from engine.parsing.stat_blocks.saves import read_class_and_level, read_saves
from engine.parsing.stat_blocks.titles import read_title
from engine.parsing.stat_blocks.traits import armour_marks, traits_of
from engine.rules.attacks import BASE_THAC0
from engine.rules.health import MAX_HIT_POINTS
from engine.rules.house_rules import HouseRules
from engine.text.normalization import quote_input

_POINTS = re.compile(r"(?:(1?d\d{1,2}|1-\d)|(\d{1,2})) ?(?:hp|hit points?)\b(\**)", re.I)
_HIT_DICE = re.compile(r"(1/2|\d{1,2})(?:d8\b)?(\**)( ?[-+] ?\d{1,2}\b(?!d))? ?(\**)(?![\d/d]|\.\d| ?(?:to|or|-) ?\d)")
_HP_LIST = r"\d{1,4}(?!\d)(?:(?:, ?| and |/| )\d{1,4}(?!\d| ?[-d]\d))*"
_HP = re.compile(rf"({_HP_LIST})(?! ?[-d+] ?\d)(?: ?hp)?(?: ea(?:ch|\.)?)?", re.I)
_HP_ASIDE = re.compile(rf"[(\[](?:hp:? ?({_HP_LIST})|({_HP_LIST}) ?(?:hp|hit points))(?: ea(?:ch|\.)?)?[)\]]", re.I)
_BONUS_ASIDE = re.compile(r"\((?:AB )?\+(\d{1,2})\)")
_LOOSE_DAMAGE = re.compile(rf"{DAMAGE_DICE_PATTERN}|(?<![\w-])\d+-\d+\b", re.I)
_NAMES = {"armour": "AC", "hit_dice": "hit dice", "hp": "hit points", "thac0": "THAC0", "bonus": "attack bonus"}


def read_record(record: Record, house: HouseRules, pack: Pack) -> MonsterGroup:
    return _Reader(record, house, pack).group()


class _Reader:
    def __init__(self, record: Record, house: HouseRules, pack: Pack) -> None:
        self.record, self.house, self.pack = record, house, pack
        self.values = record.values
        self.name, self.count, self.notes = read_title(record.title)
        self.entry: dict[str, Any] = {"name": self.name}
        self.hp: tuple[int, ...] = ()
        self.unlabelled: list[str] = []

    def group(self) -> MonsterGroup:
        dice = self._hit_dice()
        self._hp()
        self._armour()
        self._unlabelled()
        self._attack_bonus()
        self._attacks()
        self._saves(dice)
        self._extras()
        notes = [*self.record.before, *self.record.description, *self.notes, *self.record.notes, *self.record.after]
        entry = traits_of(self.name, notes, self.pack) | self.entry | {"hit_dice": str(dice)}
        try:
            monster = Monster.model_validate(self.pack.monster_rules.fill_defaults(entry, self.pack.class_index))
        except ValidationError as error:
            key = str(error.errors()[0]["loc"][0])
            raise Refusal(t"{self.name}: there is too much or too little in its {_NAMES.get(key, key)}.") from None
        return MonsterGroup(monster, self.count, self.hp, tuple(filter(None, (note.strip(" ,;") for note in notes))))

    @contextmanager
    def _reading(self, *keys: str) -> Iterator[None]:
        """Names the monster and the figure in any refusal."""
        try:
            yield
        except Refusal as refusal:
            written = " and ".join(quote_input(str(self.values[key])) for key in keys if key in self.values)
            what = _NAMES.get(keys[0], keys[0])
            raise Refusal(t"{self.name}: I can't read its {what} from {written}. {refusal.detailed_message}") from None

    def _note(self, key: str) -> None:
        self.notes.append(str(self.values[key]))

    def _note_if_more(self, key: str, unused: str) -> None:
        if re.search(r"\w", unused):
            self._note(key)

    def _hit_dice(self) -> HitDice:
        if "hit_dice" not in self.values:
            return self._level()
        if "level" in self.values:
            self._note("level")
        text = self.values["hit_dice"].text
        with self._reading("hit_dice"):
            if match := _POINTS.match(text) or re.match(r"(1?d[2-6])\b(?![-+])()(\**)", text):
                self.entry["hp"] = parse_plain_dice(match[1] or match[2])
                dice = HitDice(0, 0, len(match[3]), half=bool(match[1]))
            elif (match := _HIT_DICE.match(text)) and not re.match(r",? ?\d+\**(?:[ ,]|$)(?!hp)", text[match.end() :]):
                dice = parse_hit_dice(match[1] + (match[3] or "") + match[2] + match[4])
            else:
                raise Refusal(t"Write one figure, such as `HD 3+1`.")
        rest = text[match.end() :]
        if bonus := _BONUS_ASIDE.search(rest):
            self.entry["attack"], rest = int(bonus[1]), rest.replace(bonus[0], "")
        if listed := _HP_ASIDE.search(rest):
            self.hp, rest = _numbers(listed[1] or listed[2]), rest.replace(listed[0], "")
        elif first := re.match(r" ?\((\d{1,4}) ?hp[,;]", rest):
            self.hp = (int(first[1]),)
        self.unlabelled.append(rest)
        return dice

    def _level(self) -> HitDice:
        """A person may have a class and a level in place of hit dice."""
        loose = re.split(r"[,;] ", self.values["armour"].text)[1:] if "armour" in self.values else []
        title = self.record.title[-100:]
        texts = [*loose, *(title[word.start() :] for word in re.finditer(r"\b\w", title))]
        if found := next(filter(None, (read_class_and_level(text, self.pack) for text in texts)), None):
            character_class, level, _ = found
            self.entry["attack"] = get_clamped(character_class.attack, character_class.get_level_index(level))
            self.entry["saves"] = get_class_saves(character_class, level)
            self.entry["hp"] = f"{level or 1}d{character_class.hit_die}"
        elif "level" in self.values and (match := re.match(r"\d{1,2}\b(?![-/])", self.values["level"].text)):
            level = int(match[0])
            self._note_if_more("level", self.values["level"].text[match.end() :])
        elif match := re.search(r"\([A-Z][A-Za-z]{1,12} ?(\d{1,2})\)", title):  # a class that the pack lacks
            level = int(match[1])
        else:
            raise Refusal(t"{self.name}: I can't find its hit dice. Add them, such as `HD 2`.")
        return HitDice(level, half=level == 0)

    def _hp(self) -> None:
        if "hp" in self.values:
            text = self.values["hp"].text
            if match := _HP.match(text):
                if self.hp and self.hp != _numbers(match[1]):
                    self.notes.append(f"hp {', '.join(map(str, self.hp))} by its hit dice")
                self.hp = _numbers(match[1])
                self.unlabelled.append(text[match.end() :])
            else:
                with self._reading("hp"):
                    self.entry["hp"] = parse_plain_dice(text)
        elif listed := _HP_ASIDE.search(self.record.title):
            self.hp = _numbers(listed[1] or listed[2])
        if len(self.hp) > MAX_FOE_COUNT or not all(1 <= each <= MAX_HIT_POINTS for each in self.hp):
            raise Refusal(t"{self.name}: hit points are 1 to {MAX_HIT_POINTS:,}, for at most {MAX_FOE_COUNT} foes.")
        if len(self.hp) > 1:
            self.count = self.count or len(self.hp)
            if isinstance(self.count, int) and self.count != len(self.hp):
                raise Refusal(t"{self.name}: there are {self.count} of them, but hit points for {len(self.hp)}.")

    def _armour(self) -> None:
        if "armour" not in self.values:
            raise Refusal(t"{self.name}: I can't find its AC. Add it, such as `AC 7 [12]`.")
        if re.match(r"always hit|can always be hit|no hit roll", self.values["armour"].text, re.I):
            self.entry |= {"armour": 0, "always_hit": True}
            return
        with self._reading("armour"):
            self.entry["armour"], rest = read_published_armour(self.record, self.house)
        if marked := armour_marks(rest, self.pack):
            self.entry["harmed_only_by"], rest = marked
        if rest.startswith(("AC", " (", " or ")):
            self._note("armour")
        else:
            self.unlabelled.append(rest)

    def _unlabelled(self) -> None:
        """Shorthand gives damage and saves with no label: `AC 7 1d6 F2`."""
        for key in ("morale", "move", "thac0", "bonus"):
            match = re.match(r"([-+]?\d+'?),? (?=\w)(.*)", self.values[key].text) if key in self.values else None
            if match and _LOOSE_DAMAGE.search(match[2]) and not self.values.keys() & {"attacks", "damage"}:
                self.values[key] = Value(self.values[key].label, match[1])
                self.unlabelled.append(match[2])
        for text in self.unlabelled:
            saves = re.search(r"(?<![\w(])(?:[A-Z]{1,2} ?\d{1,2}|N[MH])\b", text)
            if saves and "saves" not in self.values and read_saves(saves[0], 0, self.pack):
                self.values["saves"], text = Value("Save", saves[0]), text.replace(saves[0], "", 1)
            text = text.strip(" ,;.")
            if _LOOSE_DAMAGE.search(text) and text[0] != "(" and not self.values.keys() & {"attacks", "damage"}:
                is_bare = re.match(rf"(?:\d ?x ?)?(?:{DAMAGE_DICE_PATTERN}|\d+-\d)", text, re.I)
                self.values["damage" if is_bare else "attacks"] = Value("", text)
            elif re.search(r"\w", text):
                self.notes.append(text)

    def _attack_bonus(self) -> None:
        if "thac0" in self.values:
            text = self.values["thac0"].text
            with self._reading("thac0"):
                match = re.match(r"(\d{1,2})\b(?![-/])(?: ?[\[(]([-+]?\d{1,2})[\])])?", text)
                if not match or (match[2] and int(match[1]) + int(match[2]) != BASE_THAC0):
                    raise Refusal(t"Write one, such as `THAC0 17` or `THAC0 17 [+2]`.")
            self.entry["attack"] = BASE_THAC0 - int(match[1])
            self._note_if_more("thac0", text[match.end() :])
            if "bonus" in self.values:
                self._note("bonus")
        elif "bonus" in self.values:
            text = self.values["bonus"].text
            with self._reading("bonus"):
                if not (match := re.match(r"[-+]?\d{1,2}\b", text)):
                    raise Refusal(t"Write one, such as `AB +2`.")
            self.entry["attack"] = int(match[0])
            self._note_if_more("bonus", text[match.end() :])

    def _attacks(self) -> None:
        attacks, damage = (self.values[key].text if key in self.values else None for key in ("attacks", "damage"))
        with self._reading("attacks", "damage"):
            self.entry["attacks"], notes = read_published_attacks(attacks, damage, self.pack.monster_rules.usual_damage)
        self.notes += notes

    def _saves(self, dice: HitDice) -> None:
        if "saves" not in self.values:
            return
        if found := read_saves(self.values["saves"].text, dice.level, self.pack):
            self.entry["saves"], rest = found
            self._note_if_more("saves", rest)
        else:
            self.notes.append(f"{self.values['saves']} is not understood, so it saves by its hit dice")

    def _extras(self) -> None:
        """A fight can do without these, so one that is unclear is only noted."""
        for key, (_, text) in self.values.items():
            if key == "morale":
                match = re.match(r"(?:1[0-2]|[2-9])\b(?![-/])", text)
                self.entry |= {"morale": int(match[0])} if match else {}
            elif key == "xp":
                match = re.match(r"(?:[\w<]{1,2} ?/ ?)?(\d{1,3}(?:,\d{3})|\d{1,6})\b(?![/,]\d)(?: ea(?:ch|\.)?)?", text)
                if match and "/" in match[0] and "/" not in self.values[key].label:  # XP for several sizes
                    match = None
                self.entry |= {"xp": int(match[1].replace(",", ""))} if match else {}
            elif key == "appearing":
                match = re.match(rf"({NUMBER})(?: ?\(({NUMBER})\)|.{{0,30}}\bLair ({NUMBER}))?", text, re.I)
                match = match if match and self._appearing(match[1], match[2] or match[3]) else None
            elif key == "treasure":
                match = re.fullmatch(r"(?i:none|nil)|([A-Z]\b[^()]{0,30}?)(?: ?\(([A-Z])\))?", text)
                self.entry |= {"treasure": match[1] or "", "lair_treasure": match[2] or ""} if match else {}
            elif key == "move":
                match = re.match(r"(\d{1,3})' ?\(\d+'\)", text)
                self.entry |= {"move": int(match[1])} if match else {}
            else:
                continue
            if match:
                self._note_if_more(key, text[match.end() :])
            else:
                self._note(key)

    def _appearing(self, usual: str, in_lair: str | None) -> bool:
        try:
            given = {"appearing": usual, "in_lair": in_lair}
            self.entry |= {key: parse_plain_dice(text) for key, text in given.items() if text not in (None, "0")}
        except Refusal:
            return False
        return True


def _numbers(text: str) -> tuple[int, ...]:
    return tuple(int(each) for each in re.findall(r"\d+", text))
