"""Render `/help`. Each example must work on a newly created character, when run in the order given."""

from typing import NamedTuple

from bot.services.character_lookup import ZERO_HP_MESSAGE
from bot.services.settings import HelpAudience
from bot.ui.actions import Action, ComponentEvent
from bot.ui.layout import join_lines, join_paragraphs
from bot.ui.markdown import Markdown, Markup
from bot.ui.reply import AccentColour, Menu, Reply
from engine.rules.mechanics import CHECK_RULES


class HelpTopic(NamedTuple):
    """One page of `/help`."""

    title: str
    text: Markup
    is_gm_only: bool = False


_LADDER_HELP = (
    t"The ladder reads 3d6 as if it were an ability score: 9 to 12 is 0, 13 to 15 is +1, 6 to 8 is -1, "
    t"and so on to ±3. Add your own modifier, and reach the DC."
)
_DC_HELP = t"The DC is how hard the task is: 0 is ordinary, 2 is hard, and -1 is easy."

# Each command has its own line, with its description in subtext below, so that wrapping never merges the two.
_NO_SERVER_HELP = t"""\
`/roll 2d6x10 # gold`
-# After # comes a label
`/odds 2d6+1>=9`
-# The exact chance
`/check str dc:2 score 14`
-# A check with no sheet
Add Tenfoot to a server for characters, group checks and fights."""

_GETTING_STARTED_HELP = t"""\
`/sheet create Brynn`
-# Rolls scores. Tap a class, then **Starting kit**
`/sheet show`
-# Has a button for all that you can roll
`/check str dc:2`
-# A hard check
`/roll 2d6 # the ledge`
-# Any dice, and after # a label
`/attack 5`
-# Against armour class 5. In a fight, tap **Attack**"""

TOPICS = {
    "checks": HelpTopic(
        "Checks and saves",
        t"""\
`/check dex +1`
-# With a bonus
`/check listen`
-# A skill
`/check save poison`
-# A save
`/check swim 2in6`
-# A chance that is not on your sheet
`/contest str vs 14`
-# Against a score of 14
`/odds str dc:2`
-# Your chance, before you risk it
`/check search blind`
-# Only a GM sees it
`/roll 1d20 secret`
-# Only you and the GMs see it""",
    ),
    "death": HelpTopic(
        "Fights and death",
        t"""\
**Each round**, tap **Attack** or **Pass**, or cast a spell. To run away, tell the GM.

**At 0 HP** you are down. {ZERO_HP_MESSAGE}
**Dead** takes the character out of the party, and says how to pass on their things.

`/hp -1`
-# Damage from anything else
`/hp +1d6`
-# Healing
`/sheet create Grom`
-# A new character, who can join in at once""",
    ),
    "gear": HelpTopic(
        "Coins and gear",
        t"""\
`/gear +120 gp, 2 rubies`
-# Gain anything
`/gear shop`
-# What is for sale
`/gear buy short bow, 12 torches, lantern`
-# At those prices
`/gear use torch`
-# Use something up
`/gear light lantern`
-# In place of a torch. It burns oil
`/gear show`
-# List it all
To hand things over, write **give 5 gp to**, or **give everything to**, and a name.""",
    ),
    "magic": HelpTopic(
        "Spells and rest",
        t"""\
`/sheet create Dara magic-user`
-# A caster
`/prepare list`
-# What each spell does
`/prepare sleep`
-# Fills a slot. A free slot takes any spell
`/cast sleep`
-# Spends it, and rolls its dice
`/rest night`
-# Brings spells back. A **day** also heals
A cleric has **/turn**, and can put a name after a cure to apply it.""",
    ),
    "sheets": HelpTopic(
        "Your sheet",
        t"""\
**AC 4 [15]** is one armour class, written both ways. Lower is better, or in brackets, higher.
**wands 13 (-2)** is a save: roll 13 or more on a d20, with -2 to the roll for WIS.

`/sheet set str 15, stealth dex expert`
-# What you type always wins
`/sheet set roll sneak 2d6+dex`
-# Keeps those dice under a name
`/roll sneak`
-# Rolls them
`/sheet create Hob fighter, retainer`
-# A hireling
`/sheet list`
-# Switches character
**/sheet edit** changes it all as text, and **/sheet import** reads a file.""",
    ),
    "evening": HelpTopic(
        "GM: an evening",
        t"""\
**1. Characters**
`/sheet create Brynn`
-# Each player taps a class, then **Starting kit**
**2. Explore**
`/delve 1`
-# Tap **Next turn** as they go
`/call listen blind`
-# Everyone taps **Roll**
**3. Fight**
`/fight 4 goblins`
-# **Foes attack**, **Next round**, and at last **End**
**4. Treasure**
`/treasure C + 100 gp`
-# A type, coins, or a monster's name. Then tap **Share out**
**5. Go home**
`/xp banked`
-# What the foes and the treasure earned
`/rest night`
-# Brings spells back""",
        is_gm_only=True,
    ),
    "table": HelpTopic(
        "GM: the table",
        t"""\
`/call dex needs half`
-# Everyone taps one button
`/call listen blind`
-# They do not see how it went
`/table roll reaction`
-# How strangers take to the party
`/xp 1400`
-# Divides it. Players then tap **Level up**
`/settings`
-# The table's rules
**/game** brings in house rules, and **/table add** your own tables.""",
        is_gm_only=True,
    ),
    "fights": HelpTopic(
        "GM: fights",
        t"""\
`/odds fight 6 goblins`
-# How deadly it would be
`/fight 6 goblins; ogre`
-# Or paste their stat lines
`/effect goblins 1-4 asleep`
-# They stop acting
`/hp -6 ogre`
-# Damage from anything else
`/call save breath damage 3d6`
-# Halved on a save
`/effect goblins 5, 6 fled`
-# They run. **Foes attack** also checks morale

**If the party gets away**, tap **End**. Only the defeated give XP.
**If someone is down**, rule on it. **End** offers **Dead**, and their player makes another.""",
        is_gm_only=True,
    ),
    "delves": HelpTopic(
        "GM: delves and play-by-post",
        t"""\
`/delve 1`
-# Counts turns and torches, and checks for level 1 monsters in secret
`/delve show`
-# Posts the card again, once it has scrolled away
`/treasure C`
-# Rolls it privately. Then tap **Share out**
`/call con 24h`
-# Rolls for anyone missing after a day. **Nudge** pings them
`/recap`
-# Tells anyone what they missed, and what waits for them""",
        is_gm_only=True,
    ),
}


def render_help(reader: HelpAudience) -> Reply:
    """Render the first page of `/help`: the session guide for a GM in a server, and otherwise Getting started."""
    if not (reader.is_in_server and reader.is_gm):
        return _render_help_card(reader, _format_getting_started(reader))
    rule = CHECK_RULES[reader.house_rules.rule]
    return _render_help_card(
        reader, t"{_format_topic('evening')}\n\n-# Checks here: {rule.title}. **Getting started** explains it."
    )


def render_help_topic(reader: HelpAudience, name: str) -> Reply:
    """Replace the help message with the topic `name`, or with Getting started if `name` is not in `TOPICS`."""
    reply = _render_help_card(reader, _format_topic(name) if name in TOPICS else _format_getting_started(reader))
    reply.replaces_message = True
    return reply


def _format_topic(name: str) -> Markdown:
    """Return the title and text of the help topic `name`."""
    return Markdown(t"### {TOPICS[name].title}\n{TOPICS[name].text}")


def _format_getting_started(reader: HelpAudience) -> Markdown:
    """Return the Getting started page: examples for a server or for outside one, and the current check rule."""
    rule = CHECK_RULES[reader.house_rules.rule]
    rule_help = _LADDER_HELP if rule.uses_ladder else t"{rule.summary}"
    return join_paragraphs(
        _GETTING_STARTED_HELP if reader.is_in_server else _NO_SERVER_HELP,
        join_lines(t"**Checks here: {rule.title}**", rule_help, _DC_HELP),
        t"-# `/forget` deletes your data.",
    )


def _render_help_card(reader: HelpAudience, text: Markup) -> Reply:
    """Render `text` as a private card, with a menu of the topics for `reader` if they are in a server."""
    titles = {name: topic.title for name, topic in TOPICS.items() if reader.is_gm or not topic.is_gm_only}
    menus = (
        [Menu("More about…", ComponentEvent(Action.HELP), {"start": "Getting started", **titles})]
        if reader.is_in_server
        else []
    )
    return Reply(Markdown(text), private=True, accent_colour=AccentColour.DEFAULT, menus=menus)
