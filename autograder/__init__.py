"""The corpus, checks and lessons of the Naive Bayes course, and the tools to teach it."""

__version__ = "1.2.0"
