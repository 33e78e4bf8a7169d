from . import classifiers as classifiers
from . import temporal as temporal
from .errors import InputError as InputError
from .metafeatures.api import describe as describe
