"""Build the house rules for a subcommand from its options."""

from pathlib import Path

from bot.cli import files
from engine.documents.uploads import decode_upload
from engine.packs.loader import parse_pack
from engine.rules.house_rules import CUSTOM_GAME, HouseRules


def build_house_rules(pack_file: Path | None, ascending: bool = False) -> HouseRules:
    """Return the house rules for the pack in `pack_file`, or the defaults if None. `ascending` forces ascending AC."""
    if not pack_file:
        return HouseRules(armour_style="ascending" if ascending else "descending")
    pack = parse_pack(decode_upload(files.read_input_file(pack_file)))
    return HouseRules(armour_style="ascending" if ascending else pack.armour_style, game=CUSTOM_GAME, own_pack=pack)
