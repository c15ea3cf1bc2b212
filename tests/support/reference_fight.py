"""A reference implementation of one fight, independent of the bot: three fighters against six goblins and an ogre."""

import re
from copy import deepcopy

FIGHTERS = {  # each is of level 4, which gives +2
    "Aldo": {"hp": 60, "ac": 2, "str": 16, "mod": 2, "level": 4, "bonus": 2, "die": 8, "dex": 0},
    "Bree": {"hp": 50, "ac": 5, "str": 9, "mod": 0, "level": 4, "bonus": 2, "die": 6, "dex": 2},
    "Cyn": {"hp": 55, "ac": 4, "str": 7, "mod": -1, "level": 4, "bonus": 2, "die": 4, "dex": -1},
}


class ReferenceFight:
    """The expected state of the fight, with the die faces that it has drawn."""

    def __init__(self, attack_rule, has_individual_initiative, draw):
        """Roll the foes' hit points. `draw` takes a die's side count and returns a face."""
        self.rule, self.has_individual_initiative, self.draw, self.faces = (
            attack_rule,
            has_individual_initiative,
            draw,
            [],
        )
        self.party = deepcopy(FIGHTERS)
        goblin = {"ac": 6, "str": 11, "mod": 0, "level": 0, "bonus": 0, "die": 6}
        self.foes = {f"Goblin {number}": goblin | {"hp": max(1, self.roll_die(8) - 1)} for number in range(1, 7)}
        self.foes["Ogre"] = goblin | {"ac": 5, "level": 4, "bonus": 4, "die": 10}
        self.foes["Ogre"]["hp"] = sum(self.roll_die(8) for _ in range(4)) + 1
        self.round, self.checked_morale_triggers = 0, set()

    def roll_die(self, sides):
        """Draw one face of a die with `sides` sides, record it and return it."""
        self.faces.append(self.draw(sides))
        return self.faces[-1]

    def pop_faces(self):
        """Return the faces drawn since the previous call, and clear them."""
        faces, self.faces = self.faces, []
        return faces

    def roll_initiative(self):
        """Start the next round, roll initiative, and return the strings that the fight card must contain."""
        self.round += 1
        self.simultaneous_attackers, living_foes = set(), [name for name, foe in self.foes.items() if foe["hp"]]
        if self.has_individual_initiative:
            self.order = {name: self.roll_die(6) + fighter["dex"] for name, fighter in self.party.items()}
            scores_by_group = {
                group: self.roll_die(6) for group in dict.fromkeys(name.split()[0] for name in living_foes)
            }
            self.order |= {name: scores_by_group[name.split()[0]] for name in living_foes}
            return [f"({score})" for score in self.order.values()]
        party_score, foe_score = self.roll_die(6), self.roll_die(6)
        self.order = dict.fromkeys(self.party, party_score) | dict.fromkeys(living_foes, foe_score)
        return [f"Initiative: party {party_score}, foes {foe_score}"]

    def resolve_attack(self, attacker_name, target_name):
        """Roll the attack of `attacker_name` on `target_name`, apply its damage, and return the expected text."""
        attacker = (self.party | self.foes)[attacker_name]
        target = (self.party | self.foes)[target_name]
        d20 = self.roll_die(20)
        is_hit = {
            "classic": d20 == 20 or (d20 > 1 and d20 + attacker["bonus"] + attacker["mod"] >= 19 - target["ac"]),
            "break21": d20 + attacker["str"] + attacker["bonus"] >= 21 + 9 - target["ac"],
            "target20": d20 + attacker["level"] + attacker["mod"] + target["ac"] >= 20,
        }[self.rule]
        if not is_hit:
            return f"{attacker_name} misses {target_name}"
        damage = max(1, self.roll_die(attacker["die"]) + attacker["mod"])
        target["hp"] = max(0, target["hp"] - damage)
        if not target["hp"] and self.order[attacker_name] == self.order[target_name]:
            self.simultaneous_attackers.add(target_name)
        return f"{attacker_name} hits {target_name} for {damage}." + ("" if target["hp"] else " Down.")

    def find_first_living_foe(self):
        """Return the name of the first foe with hit points left, or None if there is none."""
        return next((name for name, foe in self.foes.items() if foe["hp"]), None)

    def roll_morale(self):
        """Roll morale if a check is due, and return whether the foes fail it."""
        dead_count = sum(not foe["hp"] for foe in self.foes.values())
        due_triggers = {
            trigger for trigger, min_dead_count in (("first", 1), ("half", 4)) if dead_count >= min_dead_count
        } - self.checked_morale_triggers
        self.checked_morale_triggers |= due_triggers
        morale_scores = [10 if name == "Ogre" else 7 for name, foe in self.foes.items() if foe["hp"]]
        return bool(due_triggers and morale_scores) and self.roll_die(6) + self.roll_die(6) > min(morale_scores)

    def resolve_foe_attacks(self):
        """Resolve one attack for each foe that can act, and return the expected texts."""
        attacker_names = [name for name, foe in self.foes.items() if foe["hp"] or name in self.simultaneous_attackers]
        return [
            self.resolve_attack(name, list(self.party)[index % 3])
            for index, name in enumerate(attacker_names, self.round - 1)
        ]

    def list_goblin_hit_points(self):
        """Return the current hit points of the six goblins."""
        return [foe["hp"] for foe in list(self.foes.values())[:6]]

    def calculate_xp(self):
        """Return the XP award for the defeated foes."""
        return sum(125 if name == "Ogre" else 5 for name, foe in self.foes.items() if not foe["hp"])


def format_stat_line(fighter):
    """Return the `/sheet create` stat line for `fighter`, a value of `FIGHTERS`."""
    dex = {0: 10, 2: 18, -1: 8}[fighter["dex"]]
    scores = f"STR {fighter['str']} INT 9 WIS 9 DEX {dex} CON 9 CHA 9"
    return f"Fighter 4, {scores}, HP {fighter['hp']}, AC {fighter['ac']}, blade 1d{fighter['die']}"


def parse_roster_hit_points(roster):
    """Return each numbered foe's hit points, from `roster` entries such as `#1-3: down` and `#4, 5: 2/6 hp`."""
    hit_points = []
    for first, last, remaining in re.findall(r"#(\d+)(?:(?:-|, )(\d+))?:\W+(down|\d+)", roster):
        hit_points += [0 if remaining == "down" else int(remaining)] * (int(last or first) - int(first) + 1)
    return hit_points
