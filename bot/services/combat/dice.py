"""The dice of a fight, which log each roll with its actor."""

from bot.services import rolls, visibility
from bot.services.actors import NO_ACTOR, Actor
from bot.services.combat.loading import LoadedFight
from bot.services.context import Context
from bot.services.rolls import LabelledResult
from engine.gameplay.combat.combatants import Combatant
from engine.roll_log.roll_types import DiceRoll, LoggableResult, Rollable


class LoggedDice:
    """Fight dice that log every roll.

    Public rolls have the command's id as their action id, which a card finds them by.
    """

    def __init__(self, ctx: Context, loaded: LoadedFight | None = None) -> None:
        self._ctx, self._action_id = ctx, ctx.caller.interaction
        self._characters = loaded.characters_by_id if loaded else {}
        self.last_serial: int | None = None
        self.public_results: list[LabelledResult[LoggableResult]] = []

    def roll_publicly[R: LoggableResult](
        self, rollable: Rollable[R], roller: Combatant | str, label: str, target: Combatant | None = None
    ) -> R:
        """Roll `rollable` for `roller`, log it publicly with `target` as the rival, and return its result."""
        actor = Actor(roller, self._ctx.user) if isinstance(roller, str) else self._build_actor(roller, self._ctx.user)
        rival = self._build_actor(target, None) if target else NO_ACTOR
        labelled_result = rolls.roll_and_log(
            self._ctx, rollable, actor, label=label, rival=rival, action_id=self._action_id
        )
        self.last_serial = labelled_result.serial
        self.public_results.append(labelled_result)
        return labelled_result.result

    def roll_secretly[R: LoggableResult](self, rollable: Rollable[R], name: str, label: str) -> R:
        """Roll `rollable` under `name`, log it for GMs only, and return its result."""
        return rolls.roll_and_log(self._ctx, rollable, Actor(name), visibility.FOE_ROLL_VISIBILITY, label=label).result

    def roll_total(self, notation: str, roller: Combatant | str, label: str, *, is_secret: bool = False) -> int:
        """Roll and log `notation` for `roller`, and return its total."""
        if is_secret:
            roller_name = roller if isinstance(roller, str) else roller.name
            return self.roll_secretly(DiceRoll(notation), roller_name, label).total
        return self.roll_publicly(DiceRoll(notation), roller, label).total

    def _build_actor(self, combatant: Combatant, player_id: int | None) -> Actor:
        """Return the actor for a party member's character, or for a foe a sheetless actor owned by `player_id`."""
        return (
            Actor.from_character(self._characters[combatant.id])
            if combatant.id > 0
            else Actor(combatant.name, player_id)
        )
