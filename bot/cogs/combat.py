"""The `/fight`, `/effect` and `/morale` commands, and the buttons on a fight's card."""

import re
from functools import partial
from typing import Any

from discord import app_commands
from discord.ext import commands

from bot.cogs.common.options import describe_options
from bot.discord_io.autocomplete import autocomplete_handler
from bot.discord_io.handlers import (
    async_handler,
    card_handler,
    component_handler,
    read_handler,
    write_handler,
)
from bot.discord_io.live_message import LiveMessage
from bot.discord_io.permissions import ANYONE, limit_to_gm
from bot.discord_io.responder import Responder
from bot.services.combat import card_actions, cards, effects, loading, morale, starting, waiting
from bot.services.combat.absent_foes import explain_absent_foes
from bot.services.combat.card_actions import FightActionResult, MoraleFailure
from bot.services.context import Context
from bot.services.nudges import Nudge
from bot.ui.actions import Action, ComponentEvent
from bot.ui.combat import replies as ui
from bot.ui.combat import waiting as waiting_ui
from bot.ui.combat.cards import render_fight_card
from bot.ui.markdown import Markdown
from bot.ui.reply import MAX_CHOICE_COUNT, Reply
from engine.models.foes import COUNT_PATTERN
from engine.parsing.stat_blocks.foes import MAX_FOES_TEXT_LENGTH

_LAST_FOE_PATTERN = re.compile(rf"(.*(?:[;,] ?| and )|)((?:{COUNT_PATTERN} )?)(.*)", re.I | re.S)


def create_fight_message() -> LiveMessage:
    """Create the `LiveMessage` that draws fight cards."""
    return LiveMessage(
        render=lambda ctx, card_id: render_fight_card(cards.load_fight_card(ctx, card_id)),
        format_private_text=lambda ctx, card_id: Markdown(),
        on_deleted=None,
    )


@autocomplete_handler
def _autocomplete_foes(ctx: Context, query: str, _options: Any) -> list[str]:
    """Suggest, to a GM only, `query` itself, `show` in a fight, and completions of its last monster name."""
    match = _LAST_FOE_PATTERN.fullmatch(query[:100])
    if not ctx.is_gm or not match:
        return []
    prefix, count, name = match.groups()
    show_choices = ["show"] if "show".startswith(query.lower()) and loading.find_active_card_id(ctx) else []
    # `query` comes first, because a phone may submit the first choice, and `goblins` differs from `Goblin`.
    choices = [
        query.strip(),
        *show_choices,
        *(f"{prefix}{count}{monster_name}" for monster_name in starting.search_foe_names(ctx, name)),
    ]
    return list(dict.fromkeys(filter(None, choices)))[:MAX_CHOICE_COUNT]


def _is_morale_failure(result: FightActionResult) -> bool:
    return isinstance(result, MoraleFailure)


class FightsCog(commands.Cog):
    """Handlers for fights, effects and morale checks."""

    def __init__(self, live_message: LiveMessage) -> None:
        self.live_message = live_message

    @app_commands.command(name="fight", description="GM: start a fight, or add foes to it")
    @app_commands.autocomplete(foes=_autocomplete_foes)
    @describe_options(
        foes="6 goblins; ogre, or pasted stat lines. Also surprised, party surprised, 3 at a time, lair, show"
    )
    @async_handler(limit_to_gm("start a fight"))
    async def start_fight(
        self, responder: Responder, foes: app_commands.Range[str, 1, MAX_FOES_TEXT_LENGTH]
    ) -> Reply | None:
        """Start a fight with `foes`, add them to the active fight, or post its card again."""
        request = await responder.read(lambda ctx: starting.resolve_foes(ctx, foes))
        result = await responder.write(lambda ctx: starting.run_fight_command(ctx, request))
        if isinstance(result, starting.FightStart):
            return ui.render_fight_start(result)
        await self.live_message.post_message(
            responder, result.card_id, await responder.read(lambda ctx: self.live_message.render(ctx, result.card_id))
        )
        return None

    @app_commands.command(name="effect", description="Put an effect on characters or foes, or end one")
    @describe_options(what="goblins 1-4 asleep, Aldo blessed 6 turns, end blessed, or show")
    @write_handler(ANYONE, ui.render_effect_result)
    def change_effect(self, ctx: Context, what: str) -> effects.EffectOutcome:
        """Add, end or list effects, as `what` specifies."""
        with explain_absent_foes(ctx, what):
            return effects.update_effects(ctx, what)

    @app_commands.command(name="morale", description="Roll one morale check. A GM's is secret")
    @describe_options(score="Such as 7, or 8 -1 # the porters. Add public or secret")
    @write_handler(ANYONE, ui.render_morale_check)
    def check_morale(self, ctx: Context, score: str) -> morale.MoraleOutcome:
        """Roll one morale check against `score`."""
        return morale.check_morale(ctx, score)

    @component_handler(Action.FIGHT_ATTACK)
    @card_handler(ANYONE, ui.render_action_result)
    def attack_default_target(self, ctx: Context, event: ComponentEvent) -> FightActionResult:
        """Attack with the member's characters, without naming a target."""
        return card_actions.run_in_round(
            event.argument,
            partial(card_actions.handle_attack, event.argument, None),
            ctx,
            event.record_id,
            allow_late=True,
        )

    @component_handler(Action.FIGHT_TARGET)
    @card_handler(ANYONE, ui.render_action_result)
    def attack_selected_target(self, ctx: Context, event: ComponentEvent) -> FightActionResult:
        """Attack the foe selected in the menu with the member's active character."""
        return card_actions.run_in_round(
            event.argument,
            partial(card_actions.handle_attack, event.argument, event.value),
            ctx,
            event.record_id,
            allow_late=True,
        )

    @component_handler(Action.FIGHT_PASS)
    @card_handler(ANYONE, ui.render_action_result)
    def pass_round(self, ctx: Context, event: ComponentEvent) -> FightActionResult:
        """Pass this round for the member's characters."""
        return card_actions.run_in_round(event.argument, card_actions.handle_pass, ctx, event.record_id)

    @component_handler(Action.FIGHT_SAVE)
    @card_handler(ANYONE, ui.render_action_result)
    def roll_saves(self, ctx: Context, event: ComponentEvent) -> FightActionResult:
        """Roll the pending saves of the member's characters, or of any character for a GM."""
        return card_actions.run_in_any_round(card_actions.handle_saves, ctx, event.record_id)

    @component_handler(Action.FIGHT_FOES_ATTACK)
    @card_handler(limit_to_gm("attack for the foes"), ui.render_action_result, _is_morale_failure)
    def roll_foe_attacks(self, ctx: Context, event: ComponentEvent) -> FightActionResult:
        """Roll the foes' attacks for this round."""
        return card_actions.run_in_round(event.argument, card_actions.handle_foes_attack, ctx, event.record_id)

    @component_handler(Action.FIGHT_BLAST)
    @card_handler(limit_to_gm("say who is caught in a spell"), ui.render_action_result)
    def apply_blast(self, ctx: Context, event: ComponentEvent) -> FightActionResult:
        """Roll the foes' saves against a pending area spell, and apply its damage."""
        return card_actions.run_after_step(event.argument, card_actions.handle_blast, ctx, event.record_id)

    @component_handler(Action.FIGHT_NEXT)
    @card_handler(limit_to_gm("start the next round"), ui.render_action_result)
    def start_next_round(self, ctx: Context, event: ComponentEvent) -> FightActionResult:
        """Start the next round."""
        return card_actions.run_in_round(event.argument, card_actions.handle_next_round, ctx, event.record_id)

    @component_handler(Action.FIGHT_UNDO)
    @card_handler(limit_to_gm("undo in a fight"), ui.render_action_result)
    def undo_step(self, ctx: Context, event: ComponentEvent) -> FightActionResult:
        """Undo the fight's last step."""
        return card_actions.run_after_step(event.argument, card_actions.handle_undo, ctx, event.record_id)

    @component_handler(Action.FIGHT_END)
    @card_handler(limit_to_gm("end a fight"), ui.render_action_result)
    def end_fight(self, ctx: Context, event: ComponentEvent) -> FightActionResult:
        """End the fight."""
        return card_actions.run_in_round(event.argument, card_actions.handle_end, ctx, event.record_id)

    @component_handler(Action.FIGHT_FOES)
    @read_handler(limit_to_gm("see the foes' figures"), ui.render_roster)
    def show_roster(self, ctx: Context, event: ComponentEvent) -> cards.FightRoster:
        """Show the GM the foes' stats."""
        return cards.build_fight_roster(ctx, loading.load_fight_by_card(ctx, event.record_id))

    @component_handler(Action.FIGHT_FLEE)
    @write_handler(limit_to_gm("decide for the foes"), ui.render_foes_flee)
    def confirm_flight(self, ctx: Context, event: ComponentEvent) -> FightActionResult:
        """Make the foes who failed a morale check flee."""
        return card_actions.run_in_round(event.argument, card_actions.handle_flee, ctx, event.record_id)

    @component_handler(Action.FIGHT_ON)
    @write_handler(limit_to_gm("decide for the foes"), ui.render_foes_fight_on)
    def override_morale_failure(self, ctx: Context, event: ComponentEvent) -> FightActionResult:
        """Keep the foes who failed a morale check in the fight."""
        return card_actions.run_in_round(event.argument, card_actions.handle_fight_on, ctx, event.record_id)

    @component_handler(Action.FIGHT_NUDGE)
    @write_handler(limit_to_gm("nudge the players"), waiting_ui.render_fight_nudge)
    def send_nudge(self, ctx: Context, event: ComponentEvent) -> tuple[Nudge, waiting.PendingRound]:
        """Ping the members who have yet to act or save."""
        return waiting.create_fight_nudge(ctx, event.record_id)

    @component_handler(Action.FIGHT_ANSWER)
    @write_handler(ANYONE, waiting_ui.render_off_card_attack)
    def attack_off_card(self, ctx: Context, event: ComponentEvent) -> tuple[FightActionResult, cards.FightEventLog]:
        """Attack with the member's characters from a message other than the fight's card."""
        return waiting.attack_from_reminder(ctx, event.record_id, event.argument)
