"""The actions of buttons, menus and modals, and their encoding in a component's `custom_id`."""

from enum import StrEnum
from typing import NamedTuple

from engine.errors import Refusal


class Action(StrEnum):
    """The operation that a component requests. The values are stored in posted messages and must never change."""

    PEEK = "peek"
    REVEAL = "reveal"
    REVEAL_OWN = "announce"
    ACCEPT = "accept"
    CALL_OFF = "withdraw"
    CALL_ROLL = "call_roll"
    CALL_REST = "call_rest"
    CALL_CLOSE = "call_close"
    CALL_UNDO = "call_undo"
    CALL_PEEK = "call_peek"
    CALL_REVEAL = "call_reveal"
    CALL_NUDGE = "call_nudge"
    CALL_ANSWER = "call_answer"  # on a message other than the call's card
    PLAY = "play"
    CHOOSE_CLASS = "class"  # `argument` identifies the chosen option
    STARTING_KIT = "kit"
    SHEET_ROLL = "sheet_roll"  # `argument` is the 1-based index of an ability, or of a menu after them
    FOLLOW_GEAR = "follow_gear"
    FOLLOW_CLASS = "follow_class"  # here and in LEVEL_UP, `argument` is a level
    LEVEL_UP = "level_up"
    LEVEL_UP_AWARDED = "level_up_awarded"
    AWARD = "award"
    DEAD = "dead"
    UNDO = "undo"
    APPLY = "apply"
    FIGHT_ATTACK = "fight_attack"  # in fight actions, `record_id` is a card id and `argument` is a round
    FIGHT_TARGET = "fight_target"
    FIGHT_PASS = "fight_pass"
    FIGHT_SAVE = "fight_save"
    FIGHT_BLAST = "fight_blast"  # here and in FIGHT_UNDO, `argument` is the fight's last step instead
    FIGHT_UNDO = "fight_undo"
    FIGHT_FOES_ATTACK = "fight_foes_attack"
    FIGHT_FLEE = "fight_flee"
    FIGHT_ON = "fight_on"
    FIGHT_NEXT = "fight_next"
    FIGHT_FOES = "fight_foes"
    FIGHT_END = "fight_end"
    FIGHT_NUDGE = "fight_nudge"
    FIGHT_ANSWER = "fight_answer"  # an attack from a message other than the fight's card
    FIGHT_TREASURE = "fight_treasure"
    SHARE_OUT = "share_out"  # `argument` is the treasure's reroll count
    SHARE_UNDO = "share_undo"  # `argument` is the id of the interaction that shared the treasure
    DELVE_TURN = "delve_turn"  # here and in DELVE_REST, `argument` is the turn
    DELVE_REST = "delve_rest"
    DELVE_LIGHT = "delve_light"  # here and in DELVE_UNDO, `argument` is the card's version
    DELVE_UNDO = "delve_undo"
    DELVE_PEEK = "delve_peek"
    DELVE_END = "delve_end"
    DELVE_FIGHT = "delve_fight"  # `argument` is the encounter's id
    PACK_SAVE = "pack_save"
    SHEET_EDITED = "sheet_edited"
    SHEET_PASTED = "sheet_pasted"
    IMPORT_SAVE = "import_save"
    IMPORT_REPLACE = "import_replace"
    IMPORT_MATCH = "import_match"  # its step is the index of an imported sheet
    IMPORT_CANCEL = "import_cancel"
    TABLE_TYPED = "table_typed"
    REOPEN_FORM = "reopen"
    READING = "reading"  # `argument` identifies the chosen option
    MENU_OPEN = "menu_open"  # for this and the next, the argument is the index of a page
    MENU_PAGE = "menu_page"
    EXPORT_MORE = "export_more"
    FORGET = "forget"
    KEEP = "keep"
    HELP = "help"


class ComponentEvent(NamedTuple):
    """An action on a database record, with any values that the user submitted.

    The `custom_id` holds all of the state, so a component works after a restart, for as long as the record exists.
    """

    action: Action
    record_id: int = 0
    argument: int = 0  # an index, a level, or a state version (such as a round) to detect a stale click
    inputs: tuple[tuple[str, ...], ...] = ()  # incoming events only: a menu's selected value, or a modal's text

    @property
    def value(self) -> str:
        """Return a menu's choice, or the text in a form's first box."""
        return self._get_input_value(0)

    @property
    def second_value(self) -> str:
        """Return the text in a form's second box."""
        return self._get_input_value(1)

    def _get_input_value(self, input_index: int) -> str:
        """Return the value of the input at `input_index`, or "" if it has none. Raise `Refusal` if it has several."""
        values = self.inputs[input_index] if input_index < len(self.inputs) else ()
        if len(values) > 1:
            raise Refusal(t"Choose one option, not {len(values)}.")
        return values[0] if values else ""

    @property
    def custom_id(self) -> str:
        """The component id: `action:record_id`, followed by `:argument` unless `argument` is 0."""
        return f"{self.action}:{self.record_id}:{self.argument}" if self.argument else f"{self.action}:{self.record_id}"

    @classmethod
    def from_custom_id(cls, custom_id: str, inputs: tuple[tuple[str, ...], ...] = ()) -> ComponentEvent | None:
        """Decode `custom_id` and attach the submitted values.

        Return None if it is malformed or its action is unknown.
        """
        action, *numbers = custom_id.split(":")
        try:
            record_id, argument = map(int, numbers if len(numbers) == 2 else [*numbers, "0"])
            return cls(Action(action), record_id, argument, inputs)
        except ValueError:
            return None
