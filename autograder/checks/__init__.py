"""The engine that tries an answer and names the mistake. A lesson's author imports from here."""

from . import common, inputs
from .check import Check
from .comparing import Difference
from .explaining import fraction, show
from .inputs import Rng, fresh
from .mistakes import Case, Catalogue, Formula, Mistake
from .part import Part
from .trials import Flaw
