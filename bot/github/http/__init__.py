"""Getting requests answered: credentials, limits and retries. It knows no workflow."""
