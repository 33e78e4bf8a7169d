import pytest

from metaselect.numerics.jit import njit
from metaselect.race.budget import Clock
from metaselect.race.compilation import (
    UncompiledError,
    refusing_compilation,
    timing_compilation,
)


def test_compiling_can_be_refused_and_once_done_is_not_charged():
    double, clock = njit()(lambda x: 2 * x), Clock(10)
    with pytest.raises(UncompiledError), refusing_compilation():
        double(1)
    with timing_compilation(clock.exclude_compile_time):
        double(1)
    assert clock.compiling > 0
    with refusing_compilation():
        assert double(2) == 4
