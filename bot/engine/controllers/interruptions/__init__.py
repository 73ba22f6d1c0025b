"""Telling people what they are needed for."""
