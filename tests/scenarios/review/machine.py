"""A state machine that does to two pull requests whatever people can, while the real App runs."""

import asyncio
import functools
from contextlib import AsyncExitStack
from dataclasses import replace
from itertools import count

from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, rule

from tests.scenarios.review.moves import dismiss, make_branch, move_branch, update_branch
from tests.scenarios.review.oracle import Commit, Truth
from tests.world import AGENTS, World

ENV = {"WAKELINE_LIST_LAG": "0", "WAKELINE_WRITES_PER_HOUR": "0"}

# Repeats weight the draw, so that most runs reach a passing check and then disturb it.
PULLS = st.sampled_from([0, 0, 0, 1])
PEOPLE = st.sampled_from(["qa", "qa", "qa", "lead", "lead", "dev", "visitor", "codex[bot]"])
PUSHERS = st.sampled_from(["dev", "dev", "dev", "qa", "lead", "codex[bot]"])
APP = st.sampled_from(["settles", "settles", "races", "is deaf", "is down"])
PICK = st.integers(0, 20)


class WronglyPassed(AssertionError):
    pass


def deed(**arguments):
    """A rule that happens while the App is in a drawn condition."""

    def decorate(act):
        @rule(app=APP, number=PULLS, **arguments)
        def run(self, app, number, **drawn):
            self.runner.run(self.happen(functools.partial(act, self, **drawn), app, number))

        run.__name__ = act.__name__
        return run

    return decorate


class Gate(RuleBasedStateMachine):
    def __init__(self, seen):
        super().__init__()
        self.seen = seen
        self.runner, self.stack, self.sound = asyncio.Runner(), AsyncExitStack(), False
        self.deaf = self.missed = False

    @initialize(approved=st.booleans(), carries=st.booleans())
    def begin(self, approved, carries):
        self.runner.run(self._begin(approved, carries))

    async def _begin(self, approved, carries):
        self.world = world = await self.stack.enter_async_context(World.set(ENV))
        await world.faults(rate_limits=False)
        await world.set_policy(AGENTS + "review: {carry: same-change}" * carries)
        await make_branch(world, "release")
        self.lengths, self.edits = {"main": 0, "release": 1}, count()
        work = [{f"{n}.txt": "first"} for n in range(2)]
        self.pulls = [await world.dev.open_pull(files=files) for files in work]
        self.shas = [await world.head(pull) for pull in self.pulls]
        self.commits = {sha: Commit(work[n], {}) for n, sha in enumerate(self.shas)}
        self.truths = [Truth(sha, self.commits, carries) for sha in self.shas]
        if approved:
            await self._approve(self.pulls[0], self.truths[0], "qa", "review")
        self.sound = True

    def teardown(self):
        try:
            if self.sound:
                self.runner.run(self.judge())
        finally:
            self.runner.run(self.stack.aclose())
            self.runner.close()

    async def happen(self, act, app, number):
        self.sound = False
        if app == "is down":
            await self.world.stop()
        elif self.world.engine and self.deaf != (app == "is deaf"):
            self.deaf = not self.deaf
            await self.world.faults(webhooks_lost=int(self.deaf))
        self.missed |= self.deaf
        if self.truths[number].open:
            await act(self.pulls[number], self.truths[number])
        if app == "settles":
            await self.judge()
        self.sound = True

    async def catch_up(self):
        if self.world.engine is None:
            await self.world.start()
        elif self.missed:
            await self.world.sweep()
        self.missed = False
        await self.world.settle()
        assert self.world.engine.setbacks() == []
        for truth in self.truths:
            if truth.open:
                truth.caught_up()

    async def judge(self):
        await self.catch_up()
        for pull, truth in zip(self.pulls, self.truths, strict=True):
            if not truth.open:
                continue
            sharing = [each for each in self.truths if each.open and each.head == truth.head]
            shown = await self.world.check(pull)
            self.seen[shown] += 1
            assert shown in ("pending", "failure", "success")
            if shown == "success" and not all(each.may_pass() for each in sharing):
                raise WronglyPassed(sharing)
            if all(each.must_pass() for each in sharing):
                assert shown == "success", sharing

    async def _approve(self, pull, truth, who, how):
        person, is_review = self.world.person(who), how == "review" and who != "dev"
        command = f"/approve {truth.head}"
        written = await (person.review(pull) if is_review else person.comment(pull, command))
        truth.said(who, True, is_review, written["id"])

    async def _move(self, truth, sha, repoint, by="dev"):
        """GitHub may make earlier approvals name the new head."""
        truth.moved(sha, by)
        self.shas.append(sha)
        for word in truth.words if repoint else ():
            if word.is_review and word.approves:
                await self.world.control("repoint-review", review_id=word.id, sha=sha)

    def _edited(self, pull, truth):
        return self.commits[truth.head].work | {f"{pull.branch}.txt": str(next(self.edits))}

    async def _push(self, pull, truth, who="dev", force=False, repoint=False):
        """A forced push amends the head, which stays a merge if it was one."""
        last, work = self.commits[truth.head], self._edited(pull, truth)
        sha = await self.world.person(who).push(pull, work, force=force)
        self.commits[sha] = replace(last, work=work) if force else Commit(work, last.holds)
        await self._move(truth, sha, repoint, who)

    async def _merged(self, truth, sha, work, by):
        self.lengths[truth.base] += 1
        holds = self.commits[truth.head].holds | {truth.base: self.lengths[truth.base]}
        self.commits[sha] = Commit(work, holds, truth.base, truth.head)
        await self._move(truth, sha, repoint=True, by=by)

    @deed(who=PEOPLE)
    async def approve_by_review(self, pull, truth, who):
        await self._approve(pull, truth, who, "review")

    @deed(who=PEOPLE)
    async def approve_by_command(self, pull, truth, who):
        await self._approve(pull, truth, who, "command")

    @deed(who=PEOPLE, force=st.booleans())
    async def approve_just_before_a_push(self, pull, truth, who, force):
        await self._approve(pull, truth, who, "review")
        await self._push(pull, truth, force=force, repoint=True)

    @deed(who=PEOPLE, is_review=st.booleans())
    async def reject(self, pull, truth, who, is_review):
        person, is_review = self.world.person(who), is_review and who != "dev"
        if is_review:
            written = await person.review(pull, "REQUEST_CHANGES", "No.")
        else:
            written = await person.comment(pull, f"/reject {truth.head} No.")
        truth.said(who, False, is_review, written["id"])

    @deed(who=PUSHERS, force=st.booleans(), repoint=st.booleans())
    async def push(self, pull, truth, who, force, repoint):
        await self._push(pull, truth, who, force, repoint)

    @deed(who=st.sampled_from(["qa", "lead"]), how=st.sampled_from(["review", "command"]))
    async def push_and_approve(self, pull, truth, who, how):
        await self._push(pull, truth, who)
        await self._approve(pull, truth, who, how)

    @deed(who=st.sampled_from(["qa", "lead"]))
    async def update_the_branch(self, pull, truth, who):
        await update_branch(self.world, self.world.person(who), pull)
        await self._merged(truth, await self.world.head(pull), self.commits[truth.head].work, None)

    @deed()
    async def merge_the_base_and_edit(self, pull, truth):
        await make_branch(self.world, truth.base)
        work = self._edited(pull, truth)
        sha = await self.world.dev.push(pull, work, merge=truth.base)
        await self._merged(truth, sha, work, "dev")

    @deed()
    async def rebase(self, pull, truth):
        work = self.commits[truth.head].work
        sha = await self.world.dev.push(pull, work, force=True, **{"from": truth.base})
        self.commits[sha] = Commit(work, {truth.base: self.lengths[truth.base]})
        await self._move(truth, sha, repoint=True)

    @deed(pick=PICK, repoint=st.booleans())
    async def move_to_an_old_or_shared_commit(self, pull, truth, pick, repoint):
        sha = self.shas[-1 - pick % len(self.shas)]
        await move_branch(self.world, pull, sha)
        await self._move(truth, sha, repoint)

    @deed(pick=PICK, who=st.sampled_from(["lead", "lead", "dev", "codex[bot]"]))
    async def dismiss_a_review(self, pull, truth, pick, who):
        if reviews := [word for word in truth.words if word.is_review and not word.dismisser]:
            word = reviews[-1 - pick % len(reviews)]
            await dismiss(self.world.person(who), pull, {"id": word.id})
            truth.dismissed(word, who)

    @deed()
    async def retarget(self, pull, truth):
        base = "release" if truth.base == "main" else "main"
        await self.world.dev.edit(pull, base=base)
        truth.retargeted(base)

    @deed(pick=PICK, method=st.sampled_from(["PATCH", "DELETE"]))
    async def deface_a_command(self, pull, truth, pick, method):
        if commands := [word for word in truth.words if not (word.is_review or word.defaced)]:
            await self.catch_up()
            word = commands[-1 - pick % len(commands)]
            await self._deface(word.id, method, f"/approve {truth.head}")
            word.defaced = True

    @deed()
    async def forge_an_approval(self, pull, truth):
        comment = await self.world.qa.comment(pull, "I will look tomorrow.")
        await self._deface(comment["id"], "PATCH", f"/approve {truth.head}")

    @deed(method=st.sampled_from(["PATCH", "DELETE"]))
    async def tamper_with_the_card(self, pull, truth, method):
        for card in await self.world.app_comments(pull, "card"):
            forged = card["body"].replace('"approves":false', '"approves":true') + " "
            await self._deface(card["id"], method, forged)
            truth.card_lost()
            await self.world.control("clock", advance=1)  # An approval in that second is doubt.

    async def _deface(self, id, method, body):
        await self.world.dev.send(method, f"/repos/acme/app/issues/comments/{id}", body=body)

    @deed()
    async def close_or_reopen_the_second(self, *_):
        truth = self.truths[1]
        truth.open = not truth.open
        await self.world.dev.edit(self.pulls[1], state="open" if truth.open else "closed")

    @deed(minutes=st.sampled_from([1, 20, 2000]))
    async def let_time_pass(self, *_, minutes):
        await self.world.control("clock", advance=minutes * 60)
