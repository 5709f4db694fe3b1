"""The policy, from a table: a state and some evidence give the next phase and what to do."""

import re
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from keepsight.longterm.parameters import LongTermParameters
from keepsight.longterm.policy import Policy
from keepsight.longterm.states import (
    Action,
    Compared,
    Followed,
    Phase,
    Resumed,
    Searched,
    State,
    Verified,
)

SURE, PROBATION, DISOWNED, DOUBTFUL, HIDDEN, LOST, EXITED = Phase
FOLLOW, VERIFY, COMPARE, SEARCH, RESUME, REPORT = Action
POLICY = Policy(replace(LongTermParameters(), verify_every=12, late=12, onset=4))

FINE = Followed(confidence=4, continuity=5, identity=3, strength=1)
WEAK = FINE._replace(strength=0.4)
TROUBLED = Followed(confidence=1, continuity=-1, identity=-2, strength=0.3)
UNLIKELY = TROUBLED._replace(confidence=-0.3)
HOPELESS = TROUBLED._replace(confidence=-9)


def state(phase, **clocks):
    resting = PROBATION if phase.deferred else SURE
    return State(phase, clocks.pop("resting", resting), **clocks)


TABLE = [
    (state(SURE), FINE, SURE, REPORT),
    (state(SURE), WEAK, PROBATION, REPORT),
    (state(SURE), FINE._replace(drifted=True), PROBATION, REPORT),
    (state(SURE), TROUBLED, DOUBTFUL, VERIFY),
    (state(SURE), UNLIKELY, HIDDEN, VERIFY),
    (state(SURE), HOPELESS, LOST, SEARCH),
    (state(SURE), HOPELESS._replace(leaving=True), EXITED, SEARCH),
    (state(SURE), FINE._replace(out=True), EXITED, SEARCH),
    (state(SURE), FINE._replace(cut=True), SURE, REPORT),
    (state(SURE), FINE._replace(cut=True, identity=-1), LOST, SEARCH),
    (state(SURE), FINE._replace(jump=3), SURE, REPORT),
    (state(SURE), FINE._replace(jump=3, identity=-6), LOST, SEARCH),
    (state(SURE), FINE._replace(forked=True), SURE, COMPARE),
    (state(SURE), Compared(-1), SURE, REPORT),
    (state(SURE), Compared(1), SURE, RESUME),
    (state(PROBATION), FINE, PROBATION, REPORT),
    (state(PROBATION, rested=11), FINE, PROBATION, VERIFY),
    (state(PROBATION), FINE._replace(pursuing=True), PROBATION, SEARCH),
    (state(PROBATION), TROUBLED, DOUBTFUL, VERIFY),
    (state(PROBATION, rested=12), Verified(3, ownership=5), PROBATION, REPORT),
    (state(PROBATION, rested=200), Verified(3, ownership=5), SURE, REPORT),
    (state(PROBATION, rested=999), Verified(-3, ownership=1), SURE, REPORT),
    (state(PROBATION), Verified(-4, ownership=1), PROBATION, SEARCH),
    (state(PROBATION), Verified(-4, ownership=-1), DISOWNED, SEARCH),
    (state(DISOWNED), FINE, DISOWNED, SEARCH),
    (state(DISOWNED, age=2), FINE, DISOWNED, VERIFY),
    (state(DISOWNED), Verified(-4, ownership=0.1), DISOWNED, SEARCH),
    (state(DISOWNED), Verified(0, ownership=4), PROBATION, REPORT),
    (state(DISOWNED), HOPELESS, LOST, SEARCH),
    (state(DISOWNED, age=999), FINE, LOST, SEARCH),
    (state(DISOWNED), FINE._replace(forked=True), DISOWNED, SEARCH),
    (state(DISOWNED), FINE._replace(out=True), LOST, SEARCH),
    (state(DISOWNED), Resumed(2), DOUBTFUL, REPORT),
    (state(DOUBTFUL, age=1), FINE, DOUBTFUL, SEARCH),
    (state(DOUBTFUL, age=2), UNLIKELY, HIDDEN, VERIFY),
    (state(DOUBTFUL, age=50, calm=40), FINE, PROBATION, REPORT),
    (state(DOUBTFUL, calm=1), Verified(4), DOUBTFUL, REPORT),
    (state(DOUBTFUL, calm=3), Verified(4), SURE, REPORT),
    (state(DOUBTFUL, calm=3, resting=PROBATION), Verified(4), PROBATION, REPORT),
    (state(DOUBTFUL), Verified(-2, pursuing=True), DOUBTFUL, SEARCH),
    (state(DOUBTFUL), Verified(3, agrees=False), DOUBTFUL, RESUME),
    (state(DOUBTFUL), Verified(-2, agrees=False), DOUBTFUL, REPORT),
    (state(HIDDEN), Verified(-2), HIDDEN, SEARCH),
    (state(HIDDEN, age=2), FINE, DOUBTFUL, VERIFY),
    (state(HIDDEN), UNLIKELY._replace(absence=99), LOST, SEARCH),
    (state(LOST), Searched(1), LOST, REPORT),
    (state(LOST), Searched(9), LOST, RESUME),
    (state(LOST), Resumed(2), DOUBTFUL, REPORT),
    (state(EXITED), Resumed(2), DOUBTFUL, REPORT),
]


@pytest.mark.parametrize(("before", "evidence", "phase", "action"), TABLE)
def test_each_step(before, evidence, phase, action):
    after, asked = POLICY.step(before, evidence)
    assert (after.phase, asked) == (phase, action)


@pytest.mark.parametrize(
    ("before", "cut", "panned", "phase", "action"),
    [
        (HIDDEN, False, 0, HIDDEN, FOLLOW),
        (EXITED, False, 0, EXITED, SEARCH),
        (EXITED, True, 0, LOST, SEARCH),
        (EXITED, False, 0.5, LOST, SEARCH),
    ],
)
def test_the_first_step_of_a_frame(before, cut, panned, phase, action):
    after, asked = POLICY.begin(state(before), cut, panned)
    assert (after.phase, asked) == (phase, action)


@pytest.mark.parametrize(("unconfirmed", "retracted"), [(5, 0), (30, 26)])
def test_only_a_loss_that_is_noticed_late_is_dated_back(unconfirmed, retracted):
    after, _ = POLICY.step(state(DOUBTFUL, unconfirmed=unconfirmed), HOPELESS)
    assert after.retracted == retracted


def test_a_disowned_track_is_not_visible_however_well_it_matches():
    assert POLICY.score(state(DISOWNED), 4.0) < 0.5 < POLICY.score(state(PROBATION), 4.0)


ODDS, FLAG = st.floats(-8, 8), st.booleans()
EVIDENCE = {
    FOLLOW: st.builds(Followed, ODDS, ODDS, ODDS, st.floats(0, 1), cut=FLAG, out=FLAG, forked=FLAG),
    VERIFY: st.builds(Verified, ODDS, FLAG, ODDS, ODDS, FLAG),
    COMPARE: st.builds(Compared, ODDS),
    SEARCH: st.builds(Searched, st.floats(0, 4)),
    RESUME: st.builds(Resumed, ODDS),
}


@given(st.data())
def test_no_frame_does_anything_twice(data):
    now = State()
    for _ in range(30):
        (now, action), done = POLICY.begin(now, False, 0), []
        while action is not REPORT:
            assert action not in done
            done.append(action)
            now, action = POLICY.step(now, data.draw(EVIDENCE[action]))


def test_the_manuals_diagram_has_every_phase():
    page = (Path(__file__).parents[2] / "docs" / "lost-and-found.md").read_text(encoding="utf-8")
    drawn = {name for pair in re.findall(r"(\w+) --> (\w+)", page) for name in pair}
    assert {phase.name.title() for phase in Phase} <= drawn
