"""This package holds what every layer needs: atomic files, settings and the style of figures."""
