"""What concerns the whole process: accounts served, schedules and outages."""
