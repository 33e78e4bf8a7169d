from . import classifiers as classifiers
from . import temporal as temporal
from .advice.recommendation import recommend as recommend
from .advice.selector import MetaSelectClassifier as MetaSelectClassifier
from .errors import InputError as InputError
from .metafeatures.api import describe as describe
from .models.file import load_model as load_model
from .models.file import save_model as save_model
