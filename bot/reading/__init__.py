"""Reading items and the facts that rules ask for. The App and the commands share it."""
