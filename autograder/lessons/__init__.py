"""One folder for each part: its exercises and hints, reference answers, mistakes and plots."""
