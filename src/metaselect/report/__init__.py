"""This package makes the HTML reports, their figures and their LaTeX tables."""
