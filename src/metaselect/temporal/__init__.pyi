from .events import EVENTS as EVENTS
from .events import EventKind as EventKind
from .features import TemporalFeatures as TemporalFeatures
from .features import as_table as as_table
from .plot import plot_space as plot_space
from .tclass import TableClassifier as TableClassifier
from .tclass import TClass as TClass
