"""Choose a character's light source, and the fuel that it consumes."""

from typing import NamedTuple

from engine.errors import Refusal
from engine.gameplay.characters import gear
from engine.models.sheet import Sheet
from engine.packs.schema.pack import Pack


class LightChoice(NamedTuple):
    """A light source, and the inventory item that fuels it."""

    name: str
    fuel: str | None  # as named on the sheet, or None if it has no fuel


def choose_light(sheet: Sheet | None, pack: Pack) -> LightChoice:
    """Return the equipped light, else any that `sheet` has with fuel, else the first in `pack`.

    Raise `Refusal` if `pack` defines no lights.
    """
    if not pack.delve.lights:
        raise Refusal(t"This game has no lights. A pack lists them under `delve.lights`.")
    choices = list_usable_lights(sheet, pack) if sheet else []
    return choices[0] if choices else LightChoice(next(iter(pack.delve.lights)), None)


def list_usable_lights(sheet: Sheet, pack: Pack) -> list[LightChoice]:
    """Return the lights that `sheet` has with their fuel. If one of them is equipped, return only that."""
    choices = []
    for name, light in pack.delve.lights.items():
        if (light_items := gear.find_inventory_items(sheet, name, pack)) and (
            fuel_items := gear.find_inventory_items(sheet, light.burns or name, pack)
        ):
            if any(item.worn for item in light_items):
                return [LightChoice(name, fuel_items[0].name)]
            choices.append(LightChoice(name, fuel_items[0].name))
    return choices


def list_missing_light_supplies(sheet: Sheet, pack: Pack) -> list[str]:
    """Return what a sheet with no usable light lacks: each light, or its fuel if it has the light."""
    return [
        (f"{light.burns} for the {name}" if gear.find_inventory_items(sheet, name, pack) else name).lower()
        for name, light in pack.delve.lights.items()
    ]
