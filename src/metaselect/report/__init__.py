"""The study's HTML report, figures and LaTeX tables."""
