"""Turns what is typed into a command's text box into a typed request, or into a refusal that says what to write.

On a phone, options get typed into the box and not picked from a list, so each reader takes the text and the command's
other options, and refuses when the two disagree. Every box is read in one order:

1. `character:` and mentions of members (`names`, `members`). The bot moves them to their own options.
2. Who sees the roll (`visibility`), and the label (`command_text`).
3. Quotes of any style are dropped, and known names are taken (`names`).
4. `engine.text.lexer` cuts up the rest, and a file for each command reads the tokens.

`engine.rules.requests` holds the results, and `engine.rules.request_resolution` combines a request with a character's
stats. A word that could change the roll or its visibility is never ignored. Its error suggests corrections, and
`engine.parsing.suggestions` keeps those that parse.

In the grammar, [x] is optional and {x} repeats. Case, and the style of digits and dashes, never matter.

    NUMBER   14                 SIGNED   +1  -2            CHANCE   2in6  2-in-6  40%
    DICE     see engine.dice    WORD     anything else, up to a space, comma or semicolon
    dc:      an option: `dc 2`, `dc:2`, `dc=2` and `dc2` are the same
    show     secret | blind | show public | show:(public | secret | blind)     not in `secret passage`
    label    # and all that follows it. One that holds an option, or ends in a word for hiding, is asked about

/check, /call, /contest and /odds. Each refuses the parts that it has no use for.

    phrase      {part} stat {part} [vs opponent {part}] [show] [label]
    stat        WORD {WORD}                         str; hear noise; save vs poison
    opponent    stat | NUMBER | stat NUMBER         no help or CHANCE may follow `vs`
    part        difficulty | help | CHANCE | score: NUMBER | rule: WORD | needs: (each | half | all | any) | carry
    difficulty  NUMBER | dc: (NUMBER | SIGNED | ability NUMBER) | [dc:] (target: NUMBER | abysmal ... great)
    help        SIGNED | + ability | bonus: (NUMBER | SIGNED) | [with] (adv | dis | tool) | novice | skilled | expert
    deadline    [within] NUMBER (m | h | d | minutes | hours | days | weeks)        anywhere in a /call

/attack

    attack      (armour [arms] | name [arms] | arms name | weapon [vs] [ac] NUMBER) [show] [label]
    armour      [ac | aac | dac] NUMBER | both styles, as in 5 [14] or 14/5 | armour NUMBER
    arms        [with | weapon:] [weapon] [SIGNED | bonus: (NUMBER | SIGNED)]
    weapon      a name or one word of it, from the sheet | DICE [melee | missile | ranged]

/hp

    hp          (change | name change | change name) [label]
    change      (- | damage | take | lose) DICE | (+ | heal | gain) DICE | = DICE | [=] (max | full)

/table roll

    table       name {cha [NUMBER] | SIGNED | modifier: (NUMBER | SIGNED)} [show] [label]

/roll

    roll        DICE [show]                         its labels are part of the dice notation

A name may hold anything, so names are not parsed: the longest known one that fits is taken.
"""
