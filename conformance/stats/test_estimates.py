"""Student's t, against another library's."""

import pytest
from scipy.special import stdtrit

from rulekit.stats.estimates import cutoff


@pytest.mark.parametrize("tail", [0.25, 0.025, 0.0005, 0.00001])
def test_students_t_is_right_far_out_and_with_few_degrees_of_freedom(tail):
    for freedom in (*range(1, 12), 30, 99, 100, 101, 1000):
        assert cutoff(tail, freedom) == pytest.approx(-stdtrit(freedom, tail), rel=1e-6)
