import pytest

pytest.register_assert_rewrite("tests.drawn.claims", "tests.drawn.playing", "tests.drawn.recount")
