"""The oTree app: a shell over the lab session in pd_lab."""

from pd_indefinite.app import *  # noqa: F403
