"""Exercises, the families of practice problems, and what marks a reader's answer to one."""

from unrolled.exercises.family import Family, Problem, families, find_family
from unrolled.exercises.kinds import ByHand, Code, Derive, Exercise, Function, every, find, value_of
from unrolled.exercises.new_numbers import Dice, NewNumbers
from unrolled.exercises.new_structure import ACTIVATIONS, UPDATES, NewStructure, maybe

__all__ = [
    "ACTIVATIONS",
    "UPDATES",
    "ByHand",
    "Code",
    "Derive",
    "Dice",
    "Exercise",
    "Family",
    "Function",
    "NewNumbers",
    "NewStructure",
    "Problem",
    "every",
    "families",
    "find",
    "find_family",
    "maybe",
    "value_of",
]
