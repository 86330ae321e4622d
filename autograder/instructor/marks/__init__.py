"""Marks that do not come through Formgrader, and the term's total."""
