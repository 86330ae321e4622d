"""nbgrader's gradebook: automatic scores, markers' input and late penalties."""
