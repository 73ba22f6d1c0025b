"""What a branch requires: rulesets, and the required checks of classic protection."""

from typing import Literal

from pydantic import BaseModel

from bot.sandbox import shapes
from bot.sandbox.actions import merges
from bot.sandbox.errors import Json, found
from bot.sandbox.model import Ruleset
from bot.sandbox.routing import Call, Routes

routes = Routes()


class RefNames(BaseModel):
    include: list[str] = []
    exclude: list[str] = []


class Conditions(BaseModel):
    ref_name: RefNames = RefNames()


class RequiredCheck(BaseModel):
    context: str


class RequiredChecks(BaseModel):
    contexts: list[str] = []
    checks: list[RequiredCheck] = []


@routes.on("GET /repos/{owner}/{repo}/rules/branches/{branch}")
def list_rules(call: Call, branch: str) -> list[Json]:
    source = {"ruleset_source_type": "Repository", "ruleset_source": call.repo.name_with_owner}
    rules = [
        rule | source | {"ruleset_id": ruleset.id}
        for ruleset in merges.rulesets_for(call.repo, branch)
        for rule in ruleset.rules
    ]
    return call.page(rules, dict)


@routes.on("POST /repos/{owner}/{repo}/rulesets", 201)
def create_ruleset(
    call: Call,
    name: str,
    enforcement: Literal["disabled", "active", "evaluate"],
    conditions: Conditions | None = None,
    rules: list[Json] | None = None,
    bypass_actors: list[Json] | None = None,
) -> Json:
    call.caller.must_write(call.repo, "administration", "admin")
    names = (conditions or Conditions()).ref_name
    ruleset = Ruleset(
        rules=rules or [],
        branches=names.include if enforcement == "active" else [],
        excluded=names.exclude,
        admins_bypass=bool(bypass_actors),
    )
    call.repo.rulesets.append(call.world.add(ruleset))
    about = {"name": name, "enforcement": enforcement, "source": call.repo.name_with_owner}
    return shapes.dated(ruleset) | about | {"rules": ruleset.rules}


@routes.on("DELETE /repos/{owner}/{repo}/rulesets/{ruleset_id}", 204)
def delete_ruleset(call: Call, ruleset_id: int) -> None:
    call.caller.must_write(call.repo, "administration", "admin")
    rulesets = call.repo.rulesets
    rulesets.remove(found(next((each for each in rulesets if each.id == ruleset_id), None)))


@routes.on("PUT /repos/{owner}/{repo}/branches/{branch}/protection")
def protect(call: Call, branch: str, required_status_checks: RequiredChecks | None = None) -> Json:
    call.caller.must_write(call.repo, "administration", "admin")
    found(call.repo.branches.get(branch), "Branch not found")
    given = required_status_checks or RequiredChecks()
    contexts = [*given.contexts, *(check.context for check in given.checks)]
    call.repo.protected[branch] = contexts
    return {"url": str(call.url), "required_status_checks": {"contexts": contexts}}
