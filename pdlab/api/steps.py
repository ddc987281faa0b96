"""What a step of your own is made of."""

from pd_lab.content.blocks import Folded, Heading, Lines, Notice
from pd_lab.content.questions import Question
from pd_lab.design.keys import Settings as StepSettings
from pd_lab.step import Controller, Outcome, Step, Turn

__all__ = [
    "Controller",
    "Folded",
    "Heading",
    "Lines",
    "Notice",
    "Outcome",
    "Question",
    "Step",
    "StepSettings",
    "Turn",
]
