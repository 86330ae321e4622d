"""The corpus, checks and lessons of the Naive Bayes course, and the tools to teach it."""

import sys

from .aliases import OldPaths

__version__ = "1.1.0"
sys.meta_path.insert(0, OldPaths())
