"""The rules of the workflow, one module for each subject."""
