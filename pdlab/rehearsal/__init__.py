"""Scripted subjects play a lab session on a real server, and its export is checked."""
