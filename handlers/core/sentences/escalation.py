"""Why the turn was taken from its owner, or kept from an agent."""

from handlers.core.sentences import Sentences

SENTENCES: Sentences = {
    "silent": "{owner:code} did not move it in time.",
    "away": "{owner:code} is away until {until}.",
    "lost-access": "{owner:code} no longer has write access.",
    "nobody-else-serves": "{agent:code} has not come back, and no other agent can claim it.",
    "agent-back": "{agent:code} is at work again.",
    "agent-gone": "{agent:code} is no longer in the policy.",
    "agent-busy": "{agent:code} is at work elsewhere, and has left this lying.",
    "from-outsider": "{by:code} has no write access, and cannot give {agent:code} the turn.",
    "to-vet": "read it, and pass it on with /next {agent}",
}
