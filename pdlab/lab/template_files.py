"""Where the installed pdlab has its code, and the files with which a lab folder starts."""

from pathlib import Path

CODE = Path(__file__).resolve().parents[2]
PACKAGES = ("analysis", "bots", "pd_game", "pd_indefinite", "pd_lab", "pd_people", "pdlab")
FILES = ("settings.py", "Procfile", "requirements.txt", "seats.txt")
RECIPE = "deploy"
START_UP = "pdlab.pth"
"""Lies beside the packages, in a checkout and in a wheel."""

# A wheel carries the checkout's own settings.py and its companions in this folder.
IN_WHEEL = Path(__file__).with_name("template")
TEMPLATE = IN_WHEEL if IN_WHEEL.is_dir() else CODE
