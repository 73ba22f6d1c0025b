"""Taking the turn from whoever cannot act, and keeping outsiders from giving it to agents."""
