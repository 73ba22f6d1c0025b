"""The card, the ledger's pages, and exports."""
