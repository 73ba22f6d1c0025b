"""The rules for every item: enrolment, labels, owners, wakes and endings."""
