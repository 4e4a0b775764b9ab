"""The library's Arrow data, as PyArrow sees and makes it."""

from tools.environment import SILT


def test_pyarrow_agrees_on_every_type_in_both_directions(pypaimon, lake):
    library = SILT.parent.parent / "lib" / "libsilt.so"
    assert pypaimon.run("exchange_with_pyarrow.py", library, lake.path) == "46 columns agree\n"
