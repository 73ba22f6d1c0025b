"""Telling a file that was meant as the policy, but is not where the policy is read from."""

import re

from contracts.policy.model import POLICY_PATH, Policy

FOLDER = POLICY_PATH.partition("/")[0]

_NAME = re.compile(r"\.?wake[-_]?line(\.ya?ml){0,2}(\.txt)?\s*", re.I)
_SETTING = re.compile(rf"^\W?({'|'.join(Policy.model_fields.keys() - {'version'})})\W?:", re.M)


def is_like_folder(name: str) -> bool:
    return name.lower().lstrip(".") == FOLDER.lstrip(".")


def is_lookalike(path: str) -> bool:
    return path != POLICY_PATH and bool(_NAME.fullmatch(path.rpartition("/")[2]))


def is_misnamed_policy(path: str, text: str) -> bool:
    """Outside the folder, such a name may belong to a Compose file or a manifest."""
    return is_lookalike(path) and (path.startswith(f"{FOLDER}/") or bool(_SETTING.search(text)))
