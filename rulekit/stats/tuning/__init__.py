"""Finds the settings that give a game the length, fairness and reports that are wanted."""
