"""The game: dice, rules, sheets and tables. Synchronous, with no Discord, SQL or clock.

>>> from engine import distribution, roll
>>> roll("1d1+2").total
3
>>> distribution("2d6>=7").chance
Fraction(7, 12)
"""

from engine.dice.preprocessing import distribution, roll
from engine.errors import Refusal

__all__ = ["Refusal", "distribution", "roll"]
