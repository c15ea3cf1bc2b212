"""Render the reply to `/settings`."""

from bot.services.settings import SettingsView
from bot.ui.layout import join_lines
from bot.ui.markdown import Markup
from bot.ui.reply import AccentColour, Reply
from engine.rules.mechanics import ATTACK_RULES, CHECK_RULES

_SCOPE_LABELS = {"server": "server", "channel": "channel", "parent": "thread's parent"}


def render_settings(settings: SettingsView) -> Reply:
    """Render the effective `settings`: publicly if they have just changed, and otherwise privately."""
    house_rules, changed_scope = settings.house_rules, settings.changed_scope
    rule, attack_rule = CHECK_RULES[house_rules.rule], ATTACK_RULES[house_rules.effective_attack_rule]
    rows = {
        "game": ("Game", house_rules.pack.name, ""),
        "rule": ("Checks", rule.title, rule.summary),
        "attack_rule": ("Attacks", attack_rule.title, attack_rule.summary),
        "armour_style": ("Armour class", house_rules.armour_style, ""),
        "initiative": ("Initiative", house_rules.initiative, ""),
        "in6_base": ("X-in-6 base", house_rules.in6_base, ""),
        "level_fraction": ("Level added on the ladder", house_rules.level_fraction, ""),
        "rest_penalty": ("Penalty for an overdue rest", "on" if house_rules.rest_penalty else "off", ""),
    }
    blocks: list[Markup] = [
        t"**Changed for this {_SCOPE_LABELS[changed_scope]}.** What now holds here:"
        if changed_scope
        else t"**Settings here**"
    ]
    for name, (label, value, detail) in rows.items():
        scope_note = t" (set for this channel)" if name in settings.overridden_names else None
        blocks.append(join_lines(t"{label}: **{value}**{scope_note}", detail and t"-# {detail}"))
    blocks.append(t"GMs: Manage Server" + (t", and <@&{settings.gm_role}>" if settings.gm_role else t""))
    return Reply(join_lines(*blocks), private=not changed_scope, accent_colour=AccentColour.DEFAULT)
