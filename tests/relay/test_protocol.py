"""The relay's types are the Python models'."""

from tests.support import protocol


def test_protocol_ts_is_up_to_date():
    assert protocol.TARGET.read_text("utf-8") == protocol.source(), "Run `python -m tests.support.protocol`."
