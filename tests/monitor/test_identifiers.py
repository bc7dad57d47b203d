import hashlib
import json

from hypothesis import given
from hypothesis import strategies as st

from monitor.identifiers import digest, hex_digest


@given(st.lists(st.none() | st.booleans() | st.integers() | st.text(st.characters())))
def test_a_digest_is_the_hash_of_its_parts_as_json(parts):
    assert digest(*parts).hex == hex_digest(*parts) == hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:32]
