import re
from collections import Counter
from itertools import product

import pytest

from labtui_engine.seeds import Seeds
from labtui_engine.spec.library import load_preset
from labtui_engine.stimuli.grammars import encode, language, materials

# The two graphs, with their states eliminated by hand.
PATTERNS = {
    "A": r"XM*XM|(V|XM*XR)(T*VTR)*T*V(M|TM)",
    "B": r"(X(MVT*R)*(X|MT)|VT|VVT*R(MVT*R)*(X|MT))R*M",
}


@pytest.mark.parametrize("grammar", PATTERNS)
def test_a_language_is_every_string_that_its_expression_matches(grammar):
    strings = ("".join(s) + "M" for n in range(2, 8) for s in product("MRTVX", repeat=n))
    assert sorted(language(grammar)) == sorted(
        filter(re.compile(PATTERNS[grammar]).fullmatch, strings)
    )
    assert Counter(map(len, language(grammar))) == {3: 2, 4: 3, 5: 4, 6: 7, 7: 11, 8: 16}


def drawn(**overrides):
    return materials(
        load_preset("pasquali-grammar", overrides=overrides).recipe.stimuli, Seeds(0, 0)
    )


@pytest.mark.parametrize("sampling", ["all", "draws"])
def test_a_hold_out_tests_only_new_strings(sampling):
    _, training, grammatical, ungrammatical = drawn(hold_out=True, sampling=sampling)
    assert (len(training), len(grammatical), len(ungrammatical)) == (26, 17, 17)
    assert sorted(training + grammatical) == sorted(language("A"))


def test_no_ungrammatical_string_belongs_to_grammar_a():
    _, training, grammatical, ungrammatical = drawn(test_strings=42)
    assert (len(training), len(set(training)), len(set(grammatical))) == (45, 43, 42)
    assert set(language("B")) - set(ungrammatical) == {"XXM"}


def test_a_slot_has_a_unit_for_each_letter_and_one_for_none():
    assert encode(["VTM"]).reshape(8, 6).nonzero()[1].tolist() == [3, 2, 0, 5, 5, 5, 5, 5]
