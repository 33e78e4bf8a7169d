"""Which model should I use on this data? An answer with evidence."""

import lazy_loader

# Names load on first use, from __init__.pyi, so that a job pays only for what it runs.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
